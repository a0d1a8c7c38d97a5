/* SPDX-License-Identifier: GPL-2.0-only */
/* Judging a recording's counting windows, and summing those that are kept. */
#ifndef PMUX_METRICS_WINDOW_SUMS_H
#define PMUX_METRICS_WINDOW_SUMS_H

#include "hist/sort.h"
#include "util/hashmap.h"

/* Each event's windows are dealt into so many batches, whose spread gives the margins. */
#define PMUX_WINDOW_BATCHES 20

/* What a window must stay within to be kept. */
enum pmux_window_scope {
	PMUX_WITHIN_TASK,
	PMUX_WITHIN_DSO,
	PMUX_WITHIN_FUNCTION,
};

/* What became of the windows. Those that have no verdict were cut short, and have no record. */
struct pmux_window_tally {
	u64 opened;		/* one for each sample in user code */
	u64 kept;
	u64 left;		/* it ended elsewhere */
	u64 returned;		/* it ended where it began, but a return ran in it, or may have */
	u64 cycles;		/* of those that were kept */
	u64 period;		/* of the samples in user code */
};

/* One event in one batch. Each window weighs as much as the period of its sample. */
struct pmux_window_sum {
	u64 windows;
	u64 count, cycles;	/* weighted */
};

/* Rows of sums, each named by @key_words words of the caller's choice. */
struct pmux_window_sums {
	/*
	 * From a cell and a row's key to a struct pmux_window_sum. The cells are those of the
	 * windows that were opened, kept, left and returned, and then each event's batches.
	 */
	struct pmux_hashmap cells;	/* pmux_hashmap_merge() adds one set to another */
	unsigned int key_words;
	enum pmux_window_scope scope;
};

void pmux_window_sums_init(struct pmux_window_sums *sums, unsigned int key_words,
			   enum pmux_window_scope scope);
void pmux_window_sums_free(struct pmux_window_sums *sums);
/* Take every sample of a pass that has pmux_sample_ops.windows, whether or not it is a window. */
void pmux_window_sums_add(struct pmux_window_sums *sums, const u64 *key,
			  struct pmux_resolver *resolver, const struct pmux_sample *sample);

/* Whether no key of @sort is finer than a function. */
bool pmux_window_sums_suit(const struct pmux_sort *sort);
/* Make such a pass, with a row for each value of those keys, as a histogram has. */
void pmux_window_sums_collect(struct pmux_window_sums *sums, struct pmux_recording *recording,
			      const struct pmux_sort *sort);

/* Of the row @key, or with NULL, of all rows. */
struct pmux_window_tally pmux_window_tally(const struct pmux_window_sums *sums, const u64 *key);
/* @event is a place among the windows' events. */
struct pmux_window_sum pmux_window_sum(const struct pmux_window_sums *sums, const u64 *key,
				       u16 event, unsigned int batch);
/* Whether @event was in some kept window of any row, and counted nothing in them all. */
bool pmux_window_event_is_silent(const struct pmux_window_sums *sums, u16 event);

static inline u64 pmux_windows_dropped(const struct pmux_window_tally *tally)
{
	return tally->opened - tally->kept;
}

static inline u64 pmux_windows_cut_short(const struct pmux_window_tally *tally)
{
	return pmux_windows_dropped(tally) - tally->left - tally->returned;
}

#endif
