/* SPDX-License-Identifier: GPL-2.0-only */
/* The pass that sums samples by their sort keys. hist.c sorts the result into rows. */
#ifndef PMUX_HIST_HIST_COLLECT_H
#define PMUX_HIST_HIST_COLLECT_H

#include "hist/hist.h"

/* An entry's key is a head word with these fields, and then one word for each sort key. */
#define PMUX_HEAD_EVENT		GENMASK_ULL(15, 0)
#define PMUX_HEAD_LATENCY	GENMASK_ULL(31, 16)	/* or, with by_period, the period's bits */
#define PMUX_HEAD_TIMED		BIT_ULL(32)	/* there is a latency */
#define PMUX_HEAD_HIDDEN	BIT_ULL(33)	/* filtered out: no row, though maybe a caller */

enum { PMUX_SEEN_SAMPLES, PMUX_SEEN_REACHED, PMUX_SEEN_PERIOD, PMUX_SEEN_KINDS };
/* The last is the serial number of a sample, so that recursion counts once. */
enum { PMUX_CALL_SAMPLES, PMUX_CALL_PERIOD, PMUX_CALL_LAST, PMUX_CALL_WORDS };

struct pmux_hist_collect {
	struct pmux_hashmap stats;		/* key -> struct pmux_hist_stat */
	struct pmux_hashmap calls;	/* (caller's, callee's entry) -> PMUX_CALL_* */
	u64 (*seen)[PMUX_SEEN_KINDS];	/* by event; for chains and branches only */
	struct pmux_calltree_builder *tree;	/* of chains, if asked for; the caller finishes it */
};

/* Give each entry @counted counts. */
struct pmux_hist_collect pmux_hist_collect(struct pmux_recording *recording,
					   const struct pmux_hist_options *options,
					   unsigned int counted);
void pmux_hist_collect_free(struct pmux_hist_collect *collected);

/* Make @branch, a copy of its sample, stand for one entry. False if the filters reject it. */
bool pmux_hist_select_branch(struct pmux_resolver *resolver, struct pmux_sample *branch,
			     struct pmux_perf_branch entry);

static inline struct pmux_hist_stat *pmux_hist_stat_at(const struct pmux_hashmap *stats,
						       size_t number)
{
	return (struct pmux_hist_stat *)pmux_hashmap_values(stats, number);
}

#endif
