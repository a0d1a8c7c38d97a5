/* SPDX-License-Identifier: GPL-2.0-only */
/* Additions to a large hashmap, held back so that their misses in the cache overlap. */
#ifndef PMUX_UTIL_SUM_QUEUE_H
#define PMUX_UTIL_SUM_QUEUE_H

#include "util/hashmap.h"

/* Starts zeroed, but for @map. */
struct pmux_sum_queue {
	struct pmux_hashmap *map;
	u64 *keys, *values;
	size_t count;
};

/* Words to add to, until the next call. They reach @key's values by the time the queue ends. */
u64 *pmux_sum_queue_at(struct pmux_sum_queue *queue, const u64 *key);
void pmux_sum_queue_end(struct pmux_sum_queue *queue);

#endif
