/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples, summed by sort keys into rows, the largest period first. */
#ifndef PMUX_HIST_HIST_H
#define PMUX_HIST_HIST_H

#include "hist/sort_keys.h"

/* Of a group's other events, those among the file's first so many get a column. */
#define PMUX_MAX_COUNTED 64

enum pmux_rank_mode {
	PMUX_RANK_SAMPLES,
	PMUX_RANK_CHAINS,		/* credit callers too */
	PMUX_RANK_BRANCHES,		/* count each branch record, and not each sample */
	PMUX_RANK_MEMORY,		/* only loads and stores, with their latencies */
};

struct pmux_rank_options {
	struct pmux_sort sort;
	enum pmux_rank_mode mode;
	size_t most_rows;		/* for each event; 0 is all */
	double row_limit, call_limit;	/* the least percent of its event that each needs */
	unsigned int ops;		/* memory: a bit for each enum pmux_op to keep */
	bool calls;			/* chains: keep who called whom */
	bool by_total;			/* chains: order by total, not by self */
};

/* The values of a tally's entry. Which part of the union holds depends on the mode. */
struct pmux_sums {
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

struct pmux_row {
	const u64 *key;			/* a word for each sort key */
	const struct pmux_sums *sums;
	struct pmux_calls *calls;	/* one for each direction; or NULL */
	u64 timed;			/* samples that have a latency */
	struct pmux_latency latency[PMUX_PERCENTILES];
};

struct pmux_event_rows {
	const struct pmux_perf_event *event;
	u64 samples;
	u64 reached;			/* those, and any that only a caller lets through a filter */
	u64 period;			/* of the samples reached: what shares are of */
	struct pmux_sums *sums;		/* of all rows */
	struct pmux_row *rows;
	size_t row_count, rows_left_out, rows_below_limit;
};

struct pmux_ranking {
	struct pmux_rank_options options;
	struct pmux_event_rows *events;	/* one for each of the file's */
	size_t event_count;
	unsigned int counted;		/* the length of pmux_sums.counts */
	struct pmux_tally tally;
};

void pmux_rank(struct pmux_recording *recording, const struct pmux_rank_options *options,
	       struct pmux_ranking *ranking);
void pmux_ranking_free(struct pmux_ranking *ranking);

#endif
