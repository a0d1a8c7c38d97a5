/* SPDX-License-Identifier: GPL-2.0-only */
/* A counting session: the module's counters and the kernel's events, started and read as one. */
#ifndef PMUX_STAT_SESSION_H
#define PMUX_STAT_SESSION_H

#include "stat/perf_events.h"
#include "workload/run.h"

/* What every run of one command line counts. */
struct pmux_stat_setup {
	const struct pmux_stat_plan *plan;
	const struct pmux_target *target;
	const struct armpmu_x_spe_config *spe;	/* or NULL */
	enum pmux_breakdown by;
	const struct pmux_topology *topology;	/* of the target's CPUs, for PMUX_PER_CORE */
};

struct pmux_stat_session {
	const struct pmux_stat_setup *setup;
	struct pmux_session pmu;		/* not opened if only the kernel counts */
	struct pmux_perf_counters kernel;
	size_t *order;				/* the plan's counter for each event of @pmu */
	u32 *cpus;
	size_t nr_cpus;
	u64 time, started;			/* ns counted before the last start, and its time */
	bool running;
};

/* Read it from sysfs. */
struct pmux_topology pmux_topology_read(unsigned int cpu);

/* @run is prepared. Close the session whether or not this succeeds. */
int pmux_stat_session_open(struct pmux_stat_session *session, const struct pmux_stat_setup *setup,
			   const struct pmux_run *run);
int pmux_stat_session_switch(struct pmux_stat_session *session, bool on);
/* Free @counts whether or not this succeeds. */
int pmux_stat_session_read(struct pmux_stat_session *session, struct pmux_stat_counts *counts);
void pmux_stat_session_close(struct pmux_stat_session *session);

#endif
