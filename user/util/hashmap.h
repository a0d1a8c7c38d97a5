/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hash table from keys of a few words to values of a few words. Entries are
 * numbered in the order of their arrival, and keep their numbers. Pointers to
 * them go stale when another is added.
 */
#ifndef PMUX_UTIL_HASHMAP_H
#define PMUX_UTIL_HASHMAP_H

#include "util/base.h"

#define PMUX_HASHMAP_PREFETCHED 64	/* keys, at most */

struct pmux_hashmap {
	u64 *entries;			/* each a key, then its values */
	u32 *slots;			/* an entry's number plus one, or 0 */
	size_t count;
	unsigned int key_words, entry_words;
	unsigned int shift;		/* from a hash to a slot */
};

void pmux_hashmap_init(struct pmux_hashmap *map, unsigned int key_words, unsigned int value_words);
void pmux_hashmap_free(struct pmux_hashmap *map);
/* Remove every entry, but keep the room. */
void pmux_hashmap_clear(struct pmux_hashmap *map);
/* Add each value of @from to that of the same key in @into. */
void pmux_hashmap_merge(struct pmux_hashmap *into, const struct pmux_hashmap *from);
/* The same, and free @from. An empty @into takes it over with no copy. */
void pmux_hashmap_absorb(struct pmux_hashmap *into, struct pmux_hashmap *from);
/* Remove the entries for which @keep is false. The others are numbered again. */
void pmux_hashmap_keep(struct pmux_hashmap *map,
		       bool (*keep)(void *context, const u64 *key, u64 *values), void *context);
/* Add an entry, zeroed, for a key that has none. Returns its number. */
size_t pmux_hashmap_insert(struct pmux_hashmap *map, const u64 *key);
/* pmux_hashmap_number(), where the key's length is not a constant. */
size_t pmux_hashmap_index(struct pmux_hashmap *map, const u64 *key);
/* The values of @key, zeroed if it is new. */
u64 *pmux_hashmap_at(struct pmux_hashmap *map, const u64 *key);
/* The values of @key, or NULL. Many threads may look at once. */
u64 *pmux_hashmap_find(const struct pmux_hashmap *map, const u64 *key);
/* Before @count look-ups, let their misses in the cache overlap. The keys follow each other. */
void pmux_hashmap_prefetch(const struct pmux_hashmap *map, const u64 *keys, size_t count);

static inline u64 *pmux_hashmap_key(const struct pmux_hashmap *map, size_t number)
{
	return map->entries + number * map->entry_words;
}

static inline u64 *pmux_hashmap_values(const struct pmux_hashmap *map, size_t number)
{
	return pmux_hashmap_key(map, number) + map->key_words;
}

static inline u64 pmux_hash_word(u64 hash, u64 word)
{
	return ((hash << 32 | hash >> 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline u64 pmux_hash_key(const u64 *key, unsigned int words)
{
	u64 hash = 0;

	for (unsigned int i = 0; i < words; i++)
		hash = pmux_hash_word(hash, key[i]);
	return pmux_hash_word(hash, 0);
}

/* The slot that holds @key, or the empty one where it belongs. @words is the key's length. */
static inline u32 *pmux_hashmap_slot(const struct pmux_hashmap *map, const u64 *key,
				     unsigned int words)
{
	for (u64 hash = pmux_hash_key(key, words);; hash += BIT_ULL(map->shift)) {
		u32 *slot = &map->slots[hash >> map->shift];
		const u64 *other;
		u64 difference = 0;

		if (!*slot)
			return slot;
		other = pmux_hashmap_key(map, *slot - 1);
		for (unsigned int i = 0; i < words; i++)
			difference |= other[i] ^ key[i];
		if (likely(!difference))
			return slot;
	}
}

/* The number of @key's entry, which is added if it is new. A constant @words unrolls the loops. */
static inline size_t pmux_hashmap_number(struct pmux_hashmap *map, const u64 *key,
					 unsigned int words)
{
	u32 slot = *pmux_hashmap_slot(map, key, words);

	return likely(slot) ? slot - 1 : pmux_hashmap_insert(map, key);
}

/*
 * The same for a tree, where a key begins with the number of the parent. A new path's nodes are
 * added in a row, so the entry after the parent is tried first: it is in the cache already.
 */
static inline size_t pmux_hashmap_child(struct pmux_hashmap *map, const u64 *key, unsigned int words)
{
	u64 next = key[0] + 1, difference = 0;

	if (next >= map->count)
		return pmux_hashmap_number(map, key, words);
	for (unsigned int i = 0; i < words; i++)
		difference |= pmux_hashmap_key(map, next)[i] ^ key[i];
	return difference ? pmux_hashmap_number(map, key, words) : next;
}

static inline u64 pmux_word_of(const void *pointer)
{
	return (uintptr_t)pointer;
}

static inline void *pmux_pointer_of(u64 word)
{
	return (void *)(uintptr_t)word; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
