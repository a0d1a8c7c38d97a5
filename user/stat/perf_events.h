/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf_event_open() counts: software events such as page faults, tracepoints and the uncore. */
#ifndef PMUX_STAT_PERF_EVENTS_H
#define PMUX_STAT_PERF_EVENTS_H

#include "stat/result.h"
#include "workload/target.h"

struct pmux_perf_counters {
	/* The caller's to set. */
	const struct pmux_stat_plan *plan;
	const struct pmux_target *target;
	const u32 *cpus;
	size_t nr_cpus;
	bool per_cpu;
	bool from_exec;		/* the command's exec does the first start */

	struct pmux_perf_fd *files;
	size_t nr_files;
	int *uncore_fds;	/* for the plan's sources */
	size_t nr_uncore_fds;
};

/*
 * @child is the command, or 0. Only an uncore event can fail this: for the others there is a
 * warning, and they are "not counted". Close @kernel either way.
 */
int pmux_perf_events_open(struct pmux_perf_counters *kernel, pid_t child);
void pmux_perf_events_switch(struct pmux_perf_counters *kernel, bool on);
/* Add to @counts, whose time must be set already. */
void pmux_perf_events_read(const struct pmux_perf_counters *kernel,
			   struct pmux_stat_counts *counts);
void pmux_perf_events_close(struct pmux_perf_counters *kernel);

#endif
