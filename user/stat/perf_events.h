/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts that the kernel keeps, such as page faults, through perf's software events. */
#ifndef PMUX_STAT_PERF_EVENTS_H
#define PMUX_STAT_PERF_EVENTS_H

#include "stat/result.h"
#include "workload/target.h"

struct pmux_software_events {
	/* The caller's to set. */
	const struct pmux_stat_plan *plan;
	const struct pmux_target *target;
	const u32 *cpus;
	size_t nr_cpus;
	bool per_cpu;
	bool from_exec;		/* the command's exec does the first start */

	struct pmux_software_fd *files;
	size_t nr_files;
};

/* @child is the command, or 0. A failure is only a warning, and the events are "not counted". */
void pmux_software_events_open(struct pmux_software_events *software, pid_t child);
void pmux_software_events_switch(struct pmux_software_events *software, bool on);
/* Add to @counts, whose time must be set already. */
void pmux_software_events_read(const struct pmux_software_events *software,
			       struct pmux_stat_counts *counts);
void pmux_software_events_close(struct pmux_software_events *software);

#endif
