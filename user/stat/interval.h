/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting over time: once, in intervals, in rounds with gaps between, or again and again. */
#ifndef PMUX_STAT_INTERVAL_H
#define PMUX_STAT_INTERVAL_H

#include "stat/print.h"
#include "stat/session.h"

/* Times are in nanoseconds. 0 means none, or no limit. */
struct pmux_stat_schedule {
	u64 duration;
	u64 interval, gap;
	u64 nr_intervals;
	u64 repeats;
};

struct pmux_stat_job {
	struct pmux_stat_setup setup;
	struct pmux_stat_schedule schedule;
	struct pmux_stat_printer printer;
	struct pmux_stat_printer csv;	/* if it has a path: a timeline, beside @printer's output */
	bool quiet;
};

/* Count, print, and return the exit status. */
int pmux_stat_run(struct pmux_stat_job *job);

#endif
