/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cache from an SPE record's fields to its row in the histogram.
 *
 * Finding a record's row takes its thread, its map and a word for each sort key.
 * But most records equal an earlier one in every field that the sort keys read,
 * and so belong to the same row. The caller alternates between two paths:
 *
 *  - pmux_spe_cache_fast_path() counts records for as long as they hit the cache;
 *  - the record that missed is resolved and counted as any other sample, and
 *    pmux_spe_cache_learn() is told its row.
 *
 * A cache serves one worker thread, and a recording with no filter.
 */
#ifndef PMUX_HIST_SPE_CACHE_H
#define PMUX_HIST_SPE_CACHE_H

#include "hist/hist.h"
#include "profile/cursor.h"

struct pmux_spe_cache;

/* NULL if a cache would not help this report. @stats holds the rows' struct pmux_hist_stat. */
struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options,
					  struct pmux_hashmap *stats);
/* Add the pending sums to @stats, which is incomplete until then, and free @cache, if any. */
void pmux_spe_cache_finish(struct pmux_spe_cache *cache);

void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor);
/* @sample missed the cache, and its row is number @entry of @stats. */
void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample, size_t entry);

#endif
