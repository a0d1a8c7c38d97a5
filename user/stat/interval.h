/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting over time: once, in intervals with or without gaps between them, or in repeated runs. */
#ifndef PMUX_STAT_INTERVAL_H
#define PMUX_STAT_INTERVAL_H

#include "stat/print.h"
#include "stat/session.h"
#include "stat/timeline_page.h"

/* Times are in nanoseconds. 0 means none, or no limit. */
struct pmux_stat_schedule {
	u64 duration;			/* of a run */
	u64 interval, gap;		/* counting stops in the gap after each interval */
	u64 nr_intervals;
	u64 repeats;			/* runs, of which the mean is printed */
};

struct pmux_stat_job {
	struct pmux_stat_setup setup;
	struct pmux_stat_schedule schedule;
	struct pmux_stat_printer printer;
	struct pmux_stat_printer csv;	/* if it has a path: a timeline, beside @printer's output */
	struct pmux_timeline_page page;
	bool quiet;
};

/* Count, print, and return the exit status. */
int pmux_stat_run(struct pmux_stat_job *job);

#endif
