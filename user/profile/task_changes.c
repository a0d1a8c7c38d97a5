// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "profile/task_changes.h"
#include "util/alloc.h"
#include "util/compare.h"

#define OWN_BYTES	offsetof(struct pmux_task_change, name)
#define DETAIL_BYTES	(sizeof(struct pmux_task_change) - OWN_BYTES)
#define DETAIL_WORDS	(DETAIL_BYTES / sizeof(u64))
#define SHRINK_EVERY	65536

struct pmux_packed_change {
	u64 own[OWN_BYTES / sizeof(u64)];	/* the time is first */
	u32 order;
	u32 details;			/* its entry there */
};

void pmux_task_changes_init(struct pmux_task_changes *changes)
{
	*changes = (struct pmux_task_changes){};
	pmux_hashmap_init(&changes->details, DETAIL_WORDS, 0);
}

void pmux_task_changes_free(struct pmux_task_changes *changes)
{
	pmux_hashmap_free(&changes->details);
	free(changes->list);
	*changes = (struct pmux_task_changes){};
}

void pmux_task_changes_add(struct pmux_task_changes *changes,
			   const struct pmux_task_change *change)
{
	struct pmux_packed_change packed = { .order = changes->count };
	u64 details[DETAIL_WORDS];

	memcpy(packed.own, change, OWN_BYTES);
	memcpy(details, (const char *)change + OWN_BYTES, DETAIL_BYTES);
	packed.details = pmux_hashmap_number(&changes->details, details, DETAIL_WORDS);
	*pmux_array_push(changes->list, changes->count) = packed;
}

struct pmux_task_change pmux_task_changes_get(const struct pmux_task_changes *changes,
					      size_t index)
{
	const struct pmux_packed_change *packed = &changes->list[index];
	struct pmux_task_change change;

	memcpy(&change, packed->own, OWN_BYTES);
	memcpy((char *)&change + OWN_BYTES, pmux_hashmap_key(&changes->details, packed->details),
	       DETAIL_BYTES);
	return change;
}

static int compare_changes(const void *left, const void *right)
{
	const struct pmux_packed_change *a = left, *b = right;

	return pmux_compare(b->own[0], a->own[0]) ?: pmux_compare(b->order, a->order);
}

void pmux_task_changes_sort(struct pmux_task_changes *changes)
{
	if (changes->count)
		qsort(changes->list, changes->count, sizeof(*changes->list), compare_changes);
}

struct pmux_task_change pmux_task_changes_pop(struct pmux_task_changes *changes)
{
	struct pmux_task_change change = pmux_task_changes_get(changes, --changes->count);

	if (changes->count % SHRINK_EVERY == 0)
		changes->list = pmux_realloc(changes->list, changes->count, sizeof(*changes->list));
	return change;
}
