/* SPDX-License-Identifier: GPL-2.0-only */
/* The cells of a recording's tallies: its threads, by its slices of time. */
#ifndef PMUX_TALLY_GRID_H
#define PMUX_TALLY_GRID_H

#include "profile/recording.h"
#include "profile/sample.h"
#include "tally/tally.h"

struct pmux_grid {
	const struct pmux_recording *recording;
	u64 first, last;		/* the samples' times */
	u64 slice;			/* in nanoseconds */
	u64 nr_slices;			/* one more holds the samples that have no time */
	struct pmux_hashmap sampled;	/* (event, pid, tid) -> its samples, and its thread */
	struct pmux_hashmap threads;	/* (pid, tid) -> a task of it */
	struct pmux_grid_event {
		double samples, period, threads;
	} *events;			/* one for each of the file's */
	size_t nr_sampled_events;
};

/* The index of the event that a sample counts for. A counting window goes with its sample. */
static inline size_t pmux_grid_event_of(const struct pmux_sample *sample)
{
	return pmux_perf_event_has_windows(sample->event) ? 0 : sample->event->index;
}

/* This takes a pass over the samples. */
void pmux_grid_survey(struct pmux_grid *grid, struct pmux_recording *recording);
void pmux_grid_free(struct pmux_grid *grid);

/* @seed is the calling thread's own, for erand48(). */
struct pmux_spot pmux_grid_spot(const struct pmux_grid *grid, const struct pmux_sample *sample,
				unsigned short seed[3]);
json_t *pmux_grid_json(const struct pmux_grid *grid);

#endif
