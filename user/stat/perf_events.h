/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts that the kernel keeps, such as page faults, through perf's software events. */
#ifndef PMUX_STAT_PERF_EVENTS_H
#define PMUX_STAT_PERF_EVENTS_H

#include "stat/result.h"
#include "workload/target.h"

struct pmux_software {
	/* The caller's to set. */
	const struct pmux_count_plan *plan;
	const struct pmux_target *target;
	const u32 *cpus;
	size_t nr_cpus;
	bool per_cpu;
	bool from_exec;		/* the command's exec does the first start */

	struct pmux_software_file *files;
	size_t nr_files;
};

/* @child is the command, or 0. If the kernel refuses, this warns, and they are "not counted". */
void pmux_software_open(struct pmux_software *software, pid_t child);
void pmux_software_switch(struct pmux_software *software, bool on);
/* Add the counts to a reading that has its time. */
void pmux_software_read(const struct pmux_software *software, struct pmux_reading *reading);
void pmux_software_close(struct pmux_software *software);

#endif
