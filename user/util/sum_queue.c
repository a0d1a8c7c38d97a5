// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/sum_queue.h"

#define QUEUE_LENGTH	32
/* A map with fewer entries stays in the cache, and is added to at once. */
#define LEAST_ENTRIES	4096

static void drain(struct pmux_sum_queue *queue)
{
	struct pmux_hashmap *map = queue->map;
	unsigned int words = map->entry_words - map->key_words;

	pmux_hashmap_prefetch(map, queue->keys, queue->count);
	for (size_t i = 0; i < queue->count; i++) {
		u64 *sums = pmux_hashmap_at(map, queue->keys + i * map->key_words);

		for (unsigned int word = 0; word < words; word++)
			sums[word] += queue->values[i * words + word];
	}
	memset(queue->values, 0, queue->count * words * sizeof(u64));
	queue->count = 0;
}

u64 *pmux_sum_queue_at(struct pmux_sum_queue *queue, const u64 *key)
{
	struct pmux_hashmap *map = queue->map;
	unsigned int words = map->entry_words - map->key_words;

	if (map->count < LEAST_ENTRIES)
		return pmux_hashmap_at(map, key);
	if (unlikely(!queue->keys)) {
		queue->keys = pmux_calloc(QUEUE_LENGTH, map->key_words * sizeof(u64));
		queue->values = pmux_calloc(QUEUE_LENGTH, words * sizeof(u64));
	}
	if (queue->count == QUEUE_LENGTH)
		drain(queue);
	for (unsigned int word = 0; word < map->key_words; word++)
		queue->keys[queue->count * map->key_words + word] = key[word];
	return queue->values + queue->count++ * words;
}

void pmux_sum_queue_end(struct pmux_sum_queue *queue)
{
	if (queue->count)
		drain(queue);
	free(queue->keys);
	free(queue->values);
}
