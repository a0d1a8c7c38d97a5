// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/hashmap.h"

#define FIRST_SLOT_BITS	4
#define LOOK_AHEAD	8	/* entries, to hide a miss in the cache */

/* At most a quarter of the slots are used: each extra probe is a mispredicted branch. */
static size_t capacity(const struct pmux_tally *tally)
{
	return BIT_ULL(64 - tally->shift) / 4;
}

/* Where in @tally the search for a key of @source would start. Any @number will do. */
static const u32 *home_of(const struct pmux_tally *tally, const struct pmux_tally *source,
			  size_t number)
{
	const u64 *key = pmux_tally_key(source, MIN(number, source->count - 1));

	return &tally->slots[pmux_hash_key(key, tally->key_words) >> tally->shift];
}

static void resize(struct pmux_tally *tally, unsigned int shift)
{
	tally->shift = shift;
	tally->entries = pmux_realloc(tally->entries, capacity(tally),
				      tally->entry_words * sizeof(u64));
	free(tally->slots);
	tally->slots = pmux_random_access_alloc(BIT_ULL(64 - shift), sizeof(*tally->slots));
	pmux_prefer_huge_pages(tally->entries, capacity(tally) * tally->entry_words * sizeof(u64));
	for (size_t i = 0; i < tally->count; i++) {
		__builtin_prefetch(home_of(tally, tally, i + LOOK_AHEAD));
		*pmux_tally_slot(tally, pmux_tally_key(tally, i), tally->key_words) = i + 1;
	}
}

void pmux_tally_init(struct pmux_tally *tally, unsigned int key_words, unsigned int value_words)
{
	*tally = (struct pmux_tally){
		.key_words = key_words,
		.entry_words = key_words + value_words,
	};
	resize(tally, 64 - FIRST_SLOT_BITS);
}

void pmux_tally_free(struct pmux_tally *tally)
{
	free(tally->entries);
	free(tally->slots);
	*tally = (struct pmux_tally){};
}

size_t pmux_tally_insert(struct pmux_tally *tally, const u64 *key)
{
	u64 *entry;

	if (tally->count == capacity(tally))
		resize(tally, tally->shift - 1);
	entry = pmux_tally_key(tally, tally->count);
	memset(entry, 0, tally->entry_words * sizeof(u64));
	memcpy(entry, key, tally->key_words * sizeof(u64));
	*pmux_tally_slot(tally, key, tally->key_words) = tally->count + 1;
	return tally->count++;
}

u64 *pmux_tally_at(struct pmux_tally *tally, const u64 *key)
{
	return pmux_tally_values(tally, pmux_tally_number(tally, key, tally->key_words));
}

u64 *pmux_tally_find(const struct pmux_tally *tally, const u64 *key)
{
	u32 slot = *pmux_tally_slot(tally, key, tally->key_words);

	return slot ? pmux_tally_values(tally, slot - 1) : NULL;
}

/* Fetch the entry that a slot names, if any. It may span two cache lines. */
static void prefetch_entry(const struct pmux_tally *tally, u32 slot)
{
	if (!slot)
		return;
	__builtin_prefetch(pmux_tally_key(tally, slot - 1));
	__builtin_prefetch(pmux_tally_key(tally, slot - 1) + tally->entry_words - 1);
}

void pmux_tally_merge(struct pmux_tally *into, const struct pmux_tally *from)
{
	for (size_t i = 0; i < from->count; i++) {
		const u64 *values = pmux_tally_values(from, i);
		u64 *sums;

		__builtin_prefetch(home_of(into, from, i + 2 * LOOK_AHEAD));
		prefetch_entry(into, *home_of(into, from, i + LOOK_AHEAD));
		sums = pmux_tally_at(into, pmux_tally_key(from, i));
		for (unsigned int word = 0; word < from->entry_words - from->key_words; word++)
			sums[word] += values[word];
	}
}
