/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sums of SPE records, kept until their rows in the histogram are needed.
 *
 * Finding a record's row takes its thread, its map and a word for each sort key.
 * But most records equal an earlier one in every field that the sort keys read,
 * and so belong to the same row. The caller alternates between two paths:
 *
 *  - pmux_spe_cache_fast_path() sums records by those fields, while their task is known;
 *  - the record that stopped it is resolved and counted as any other sample, and
 *    pmux_spe_cache_learn() is told its task.
 *
 * A cache serves one worker thread, and a recording with no filter.
 */
#ifndef PMUX_HIST_SPE_CACHE_H
#define PMUX_HIST_SPE_CACHE_H

#include "hist/hist.h"
#include "profile/cursor.h"

struct pmux_spe_cache;

/* How the cache reaches the histogram. */
struct pmux_spe_rows {
	/* Where to add to the row of @sample, which has only what the sort keys read; or NULL. */
	struct pmux_hist_stat *(*find)(void *context, struct pmux_resolver *resolver,
				       const struct pmux_sample *sample);
	void *context;
};

/* NULL if a cache would not help this report. */
struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options,
					  struct pmux_spe_rows rows);
/* Add the pending sums to their rows, which are incomplete until then, and free @cache, if any. */
void pmux_spe_cache_finish(struct pmux_spe_cache *cache);

void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor);
void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample);

#endif
