// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/hashmap.h"

#define FIRST_SLOT_BITS	4
#define LOOK_AHEAD	8	/* entries, to hide a miss in the cache */

/* At most a quarter of the slots are used: each extra probe is a mispredicted branch. */
static size_t capacity(const struct pmux_hashmap *map)
{
	return BIT_ULL(64 - map->shift) / 4;
}

/* Where in @map the search for a key of @source would start. Any @number will do. */
static const u32 *home_of(const struct pmux_hashmap *map, const struct pmux_hashmap *source,
			  size_t number)
{
	const u64 *key = pmux_hashmap_key(source, MIN(number, source->count - 1));

	return &map->slots[pmux_hash_key(key, map->key_words) >> map->shift];
}

/* For a key that has no slot yet, so that no entry need be read. */
static u32 *free_slot(const struct pmux_hashmap *map, const u64 *key)
{
	u64 hash = pmux_hash_key(key, map->key_words);

	while (map->slots[hash >> map->shift])
		hash += BIT_ULL(map->shift);
	return &map->slots[hash >> map->shift];
}

static void resize(struct pmux_hashmap *map, unsigned int shift)
{
	map->shift = shift;
	map->entries = pmux_realloc(map->entries, capacity(map),
				    map->entry_words * sizeof(u64));
	free(map->slots);
	map->slots = pmux_random_access_alloc(BIT_ULL(64 - shift), sizeof(*map->slots));
	pmux_prefer_huge_pages(map->entries, capacity(map) * map->entry_words * sizeof(u64));
	for (size_t i = 0; i < map->count; i++) {
		__builtin_prefetch(home_of(map, map, i + LOOK_AHEAD));
		*free_slot(map, pmux_hashmap_key(map, i)) = i + 1;
	}
}

void pmux_hashmap_init(struct pmux_hashmap *map, unsigned int key_words, unsigned int value_words)
{
	*map = (struct pmux_hashmap){
		.key_words = key_words,
		.entry_words = key_words + value_words,
	};
	resize(map, 64 - FIRST_SLOT_BITS);
}

void pmux_hashmap_free(struct pmux_hashmap *map)
{
	free(map->entries);
	free(map->slots);
	*map = (struct pmux_hashmap){};
}

void pmux_hashmap_clear(struct pmux_hashmap *map)
{
	memset(map->slots, 0, BIT_ULL(64 - map->shift) * sizeof(*map->slots));
	map->count = 0;
}

size_t pmux_hashmap_insert(struct pmux_hashmap *map, const u64 *key)
{
	u64 *entry;

	if (map->count == capacity(map))
		resize(map, map->shift - 1);
	entry = pmux_hashmap_key(map, map->count);
	memset(entry, 0, map->entry_words * sizeof(u64));
	memcpy(entry, key, map->key_words * sizeof(u64));
	*free_slot(map, key) = map->count + 1;
	return map->count++;
}

/* The usual lengths of key get code of their own, with its loops unrolled. */
static __inlined u32 number_plus_one(const struct pmux_hashmap *map, const u64 *key)
{
	switch (map->key_words) {
	case 1:
		return *pmux_hashmap_slot(map, key, 1);
	case 2:
		return *pmux_hashmap_slot(map, key, 2);
	case 3:
		return *pmux_hashmap_slot(map, key, 3);
	case 4:
		return *pmux_hashmap_slot(map, key, 4);
	default:
		return *pmux_hashmap_slot(map, key, map->key_words);
	}
}

size_t pmux_hashmap_index(struct pmux_hashmap *map, const u64 *key)
{
	u32 slot = number_plus_one(map, key);

	return likely(slot) ? slot - 1 : pmux_hashmap_insert(map, key);
}

u64 *pmux_hashmap_at(struct pmux_hashmap *map, const u64 *key)
{
	return pmux_hashmap_values(map, pmux_hashmap_index(map, key));
}

u64 *pmux_hashmap_find(const struct pmux_hashmap *map, const u64 *key)
{
	u32 slot = number_plus_one(map, key);

	return slot ? pmux_hashmap_values(map, slot - 1) : NULL;
}

/*
 * Fetch the entry that a slot names, if any. It may span two cache lines. Unless this is inlined,
 * gcc takes it for a function with no effect, and drops the calls.
 */
static __inlined void prefetch_entry(const struct pmux_hashmap *map, u32 slot)
{
	if (!slot)
		return;
	__builtin_prefetch(pmux_hashmap_key(map, slot - 1));
	__builtin_prefetch(pmux_hashmap_key(map, slot - 1) + map->entry_words - 1);
}

void pmux_hashmap_prefetch(const struct pmux_hashmap *map, const u64 *keys, size_t count)
{
	const u32 *homes[PMUX_HASHMAP_PREFETCHED];

	count = MIN(count, ARRAY_SIZE(homes));
	for (size_t i = 0; i < count; i++, keys += map->key_words) {
		homes[i] = &map->slots[pmux_hash_key(keys, map->key_words) >> map->shift];
		__builtin_prefetch(homes[i]);
	}
	for (size_t i = 0; i < count; i++)
		prefetch_entry(map, *homes[i]);
}

void pmux_hashmap_merge(struct pmux_hashmap *into, const struct pmux_hashmap *from)
{
	for (size_t i = 0; i < from->count; i++) {
		const u64 *values = pmux_hashmap_values(from, i);
		u64 *sums;

		__builtin_prefetch(home_of(into, from, i + 2 * LOOK_AHEAD));
		prefetch_entry(into, *home_of(into, from, i + LOOK_AHEAD));
		sums = pmux_hashmap_at(into, pmux_hashmap_key(from, i));
		for (unsigned int word = 0; word < from->entry_words - from->key_words; word++)
			sums[word] += values[word];
	}
}

void pmux_hashmap_absorb(struct pmux_hashmap *into, struct pmux_hashmap *from)
{
	if (into->count) {
		pmux_hashmap_merge(into, from);
		pmux_hashmap_free(from);
		return;
	}
	pmux_hashmap_free(into);
	*into = *from;
	*from = (struct pmux_hashmap){};
}

void pmux_hashmap_keep(struct pmux_hashmap *map,
		       bool (*keep)(void *context, const u64 *key, u64 *values), void *context)
{
	unsigned int value_words = map->entry_words - map->key_words;
	struct pmux_hashmap kept;

	pmux_hashmap_init(&kept, map->key_words, value_words);
	for (size_t i = 0; i < map->count; i++)
		if (keep(context, pmux_hashmap_key(map, i), pmux_hashmap_values(map, i)))
			memcpy(pmux_hashmap_at(&kept, pmux_hashmap_key(map, i)),
			       pmux_hashmap_values(map, i), value_words * sizeof(u64));
	pmux_hashmap_free(map);
	*map = kept;
}
