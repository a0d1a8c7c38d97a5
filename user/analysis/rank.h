/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples, summed by sort keys into rows, the most sampled first. */
#ifndef PMUX_ANALYSIS_RANK_H
#define PMUX_ANALYSIS_RANK_H

#include "analysis/keys.h"

struct pmux_rank_options {
	struct pmux_sort sort;
	bool branches;			/* count each branch record, and not each sample */
	unsigned int ops;		/* a bit for each enum pmux_op to keep; 0 keeps all */
	bool latencies;			/* find percentiles */
	bool totals;			/* credit callers too, where there are call chains */
	bool calls;			/* and keep who called whom */
	bool by_total;			/* order by total, not by self */
};

/* Cycles of an operation, or the mean of several. */
struct pmux_latency {
	double total, issue, translation;
};

struct pmux_call {
	const struct pmux_row *caller, *callee;
	u64 samples;
};

struct pmux_row {
	const u64 *key;
	u64 samples, weight;
	u64 total;			/* samples in it or in what it called */
	u64 predictions, mispredicted;	/* branches whose outcome is known, and the bad ones */
	struct pmux_latency *latency;	/* median, 99th percentile and mean; or NULL */
};

enum { PMUX_LATENCY_MEDIAN, PMUX_LATENCY_P99, PMUX_LATENCY_MEAN, PMUX_LATENCY_KINDS };

struct pmux_event_rows {
	const struct pmux_perf_event *event;
	u64 samples, weight;
	bool has_totals;
	struct pmux_row *rows;
	size_t row_count;
	struct pmux_call *calls;	/* the most sampled first */
	size_t call_count;
};

struct pmux_ranking {
	struct pmux_rank_options options;
	struct pmux_event_rows *events;	/* one for each of the file's */
	size_t event_count;
	struct pmux_tally keys;
};

void pmux_rank(struct pmux_recording *recording, const struct pmux_rank_options *options,
	       struct pmux_ranking *ranking);
void pmux_ranking_free(struct pmux_ranking *ranking);

#endif
