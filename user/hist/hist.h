/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples, summed by sort keys into rows, the largest period first. */
#ifndef PMUX_HIST_HIST_H
#define PMUX_HIST_HIST_H

#include "hist/calltree.h"
#include "hist/sort.h"
#include "util/hashmap.h"

/* Of a group's other events, those among the file's first so many get a column. */
#define PMUX_MAX_COUNTED 64

enum pmux_hist_mode {
	PMUX_HIST_SAMPLES,
	PMUX_HIST_CHAINS,		/* credit callers too */
	PMUX_HIST_BRANCHES,		/* count each branch record, and not each sample */
	PMUX_HIST_MEMORY,		/* only loads and stores, with their latencies */
};

struct pmux_hist_options {
	struct pmux_sort sort;
	enum pmux_hist_mode mode;
	size_t max_rows;		/* for each event; 0 is all */
	double row_limit, call_limit;	/* the least percent of its event that each needs */
	unsigned int ops;		/* memory: a bit for each enum pmux_op to keep */
	bool by_period;			/* samples: an entry for each power of two of the period */
	bool calls;			/* chains: keep who called whom */
	bool by_total;			/* chains: order by total, not by self */
	bool tree;			/* build a call tree too */
	enum pmux_calltree_order tree_order;
};

/* The sums of one entry. Which part of the union holds depends on the mode. */
struct pmux_hist_stat {
	u64 samples, weight;
	u64 period;			/* of pmux_sample_period(); shares and order go by it */
	union {
		struct {
			u64 total;	/* samples in it or in what it called */
			u64 total_period;
			u64 last_sample;	/* so that recursion counts once */
		};
		struct {
			u64 predictions, mispredicted;
		};
		struct {
			u64 issue, translation;
		};
	};
	u64 counts[];			/* by event index, if the file has groups */
};

/* A total latency, and the mean parts of the operations that took just so long. */
struct pmux_latency {
	u16 total, issue, translation;
};

enum { PMUX_MEDIAN, PMUX_P99, PMUX_PERCENTILES };
enum { PMUX_CALLERS, PMUX_CALLEES, PMUX_DIRECTIONS };

struct pmux_calls {
	struct pmux_call {
		const u64 *key;
		u64 samples, period;
	} *list;			/* the largest period first */
	size_t count;
};

struct pmux_hist_entry {
	const u64 *key;			/* a word for each sort key */
	const struct pmux_hist_stat *stat;
	struct pmux_calls *calls;	/* one for each direction; or NULL */
	u64 timed;			/* samples that have a latency */
	struct pmux_latency latency[PMUX_PERCENTILES];
};

struct pmux_hist {
	const struct pmux_perf_event *event;
	u64 samples;
	u64 reached;			/* those, and any that pass a filter only by a caller */
	u64 period;			/* of the samples reached: what shares are of */
	struct pmux_hist_stat *stat;		/* of all rows */
	struct pmux_hist_entry *rows;
	size_t nr_rows, rows_left_out, rows_below_limit;
};

struct pmux_hists {
	struct pmux_hist_options options;
	struct pmux_hist *events;	/* one for each of the file's */
	size_t nr_events;
	unsigned int counted;		/* the length of pmux_hist_stat.counts */
	struct pmux_hashmap stats;
	struct pmux_calltree tree;
};

void pmux_hists_build(struct pmux_recording *recording, const struct pmux_hist_options *options,
		      struct pmux_hists *hists);
void pmux_hists_free(struct pmux_hists *hists);

#endif
