// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/threads.h"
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

static void init_changes(struct pmux_task_changes *changes)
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

void pmux_threads_init(struct pmux_threads *threads)
{
	init_changes(&threads->changes);
	pmux_hashmap_init(&threads->by_id, 1, sizeof(struct pmux_thread) / sizeof(u64));
}

void pmux_threads_free(struct pmux_threads *threads)
{
	for (size_t i = 0; i < threads->by_id.count; i++)
		free(pmux_thread_at(threads, i)->tasks);
	for (size_t i = 0; i < threads->nr_address_spaces; i++)
		pmux_maps_release(threads->address_spaces[i]);
	pmux_maps_release(&threads->kernel);
	pmux_switches_free(&threads->switches);
	pmux_hashmap_free(&threads->by_id);
	free(threads->address_spaces);
	free(threads->jit_markers);
	pmux_task_changes_free(&threads->changes);
}

static void take_mapping(struct pmux_bytes *body, struct pmux_task_change *change)
{
	struct pmux_bytes identity;

	change->start = pmux_take_u64(body);
	change->length = pmux_take_u64(body);
	change->file_offset = pmux_take_u64(body);
	if (change->type == PERF_RECORD_MMAP)
		return;
	identity = pmux_take(body, 1, sizeof(struct pmux_perf_mmap2) -
				      sizeof(struct pmux_perf_mmap));
	if (change->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = pmux_take_u32(&identity);

		change->build_id_size = MIN(size, sizeof(change->build_id));
		pmux_take_copy(&identity, change->build_id, change->build_id_size);
	} else {
		change->device = pmux_take_u64(&identity);
		change->inode = pmux_take_u64(&identity);
		change->generation = pmux_take_u64(&identity);
	}
}

static struct pmux_bytes take_ksymbol(const struct pmux_perf_record *record,
				      struct pmux_task_change *change)
{
	struct pmux_perf_ksymbol ksymbol;
	struct pmux_bytes name = pmux_perf_record_unpack(record, &ksymbol);

	change->start = ksymbol.start;
	change->length = ksymbol.length;
	change->bpf = ksymbol.type == PERF_RECORD_KSYMBOL_TYPE_BPF;
	change->unregistered = ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	return name;
}

bool pmux_threads_absorb(struct pmux_threads *threads, struct pmux_intern *intern,
			 const struct pmux_perf_record *record,
			 const struct pmux_perf_origin *origin)
{
	struct pmux_task_change change = {
		.time = origin->time,
		.type = record->type,
		.misc = record->misc,
	};
	struct pmux_bytes body = record->body;

	change.pid = (s32)pmux_take_u32(&body);
	if (record->type == PERF_RECORD_FORK) {
		change.parent_pid = (s32)pmux_take_u32(&body);
		change.tid = (s32)pmux_take_u32(&body);
		change.parent_tid = (s32)pmux_take_u32(&body);
	} else if (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_MMAP ||
		   record->type == PERF_RECORD_MMAP2) {
		change.tid = (s32)pmux_take_u32(&body);
		if (record->type != PERF_RECORD_COMM)
			take_mapping(&body, &change);
		change.name = pmux_intern_string(intern, pmux_bytes_string(body));
	} else if (record->type == PERF_RECORD_KSYMBOL) {
		body = take_ksymbol(record, &change);
		change.name = pmux_intern_string(intern, pmux_bytes_string(body));
	} else {
		pmux_switches_absorb(&threads->switches, record, origin);
		return true;
	}
	if (!body.overrun)
		pmux_task_changes_add(&threads->changes, &change);
	return !body.overrun;
}

const struct pmux_task *pmux_threads_find(const struct pmux_threads *threads, s32 tid, u64 time)
{
	u64 key = (u32)tid;
	u32 slot = *pmux_hashmap_slot(&threads->by_id, &key, 1);
	const struct pmux_thread *thread = slot ? pmux_thread_at(threads, slot - 1) : NULL;
	size_t low = 0, high;

	if (!thread || !thread->count)
		return tid ? NULL : &threads->idle;
	for (high = thread->count - 1; low < high;) {
		size_t middle = (low + high + 1) / 2;

		if (thread->tasks[middle].from <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return &thread->tasks[low];
}
