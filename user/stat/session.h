/* SPDX-License-Identifier: GPL-2.0-only */
/* A plan at work: the module's counters and the kernel's, switched and read as one. */
#ifndef PMUX_STAT_SESSION_H
#define PMUX_STAT_SESSION_H

#include "stat/perf_events.h"
#include "workload/run.h"

/* What every run of one command line counts. */
struct pmux_count_setup {
	const struct pmux_count_plan *plan;
	const struct pmux_target *target;
	const struct armpmu_x_spe_config *spe;	/* or NULL */
	enum pmux_breakdown by;
	const struct pmux_topology *topology;	/* of the target's CPUs, for PMUX_PER_CORE */
	u64 delay;				/* ns */
};

struct pmux_meter {
	const struct pmux_count_setup *setup;
	struct pmux_session session;		/* not opened if only the kernel counts */
	struct pmux_software software;
	size_t *order;				/* the counter behind each of the session's events */
	u32 *cpus;
	size_t nr_cpus;
	u64 time, started;			/* counted before the last start; when that was */
	bool running;
};

/* @run is prepared. Close the meter whether or not this succeeds. */
int pmux_meter_open(struct pmux_meter *meter, const struct pmux_count_setup *setup,
		    const struct pmux_run *run);
int pmux_meter_switch(struct pmux_meter *meter, bool on);
/* Free the reading whether or not this succeeds. */
int pmux_meter_read(struct pmux_meter *meter, struct pmux_reading *reading);
void pmux_meter_close(struct pmux_meter *meter);

#endif
