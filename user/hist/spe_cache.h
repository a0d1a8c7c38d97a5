/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A short cut for SPE records. Most are like an earlier one in all that the sort
 * keys look at, so they belong to its row. The memo finds that row from the
 * record's bytes, with no names looked up.
 *
 * It serves one thread, and one recording with no filter.
 */
#ifndef PMUX_HIST_SPE_CACHE_H
#define PMUX_HIST_SPE_CACHE_H

#include "hist/hist.h"
#include "profile/cursor.h"

struct pmux_spe_cache;

/* NULL if it would not help this report. @sums is not complete until the memo is finished. */
struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options, struct pmux_hashmap *sums);
void pmux_spe_cache_finish(struct pmux_spe_cache *cache);

/* Count the cursor's next records, for as long as the memo knows them. */
void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor);
/* The sample at which skimming stopped has gone the long way, to @entry. */
void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample, size_t entry);

#endif
