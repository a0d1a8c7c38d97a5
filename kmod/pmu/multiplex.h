/* SPDX-License-Identifier: GPL-2.0-only */
/* Multiplexing: which counted groups are on a CPU's shared counters. */
#ifndef ARMPMU_X_PMU_MULTIPLEX_H
#define ARMPMU_X_PMU_MULTIPLEX_H

#include <linux/hrtimer.h>
#include <linux/list.h>

struct armpmu_x_pmu_cpu;

struct armpmu_x_multiplexer {
	struct list_head groups;	/* the rotation list: counted groups, next to run first */
	u64 shared;			/* a bit for each slot whose counter they share */
	bool multiplexing;		/* the started groups do not all fit */
	bool waiting;			/* and an active one is off the counters */
	bool timer_runs;
	u64 since;			/* when the counters were last handed out */
	u64 waited;			/* how long a group has waited since the last rotation */
	struct hrtimer timer;
};

void armpmu_x_multiplex_init(struct armpmu_x_multiplexer *mux);

/*
 * On the CPU, with interrupts off: hand out the shared counters again. Update after a change
 * in the started groups or the shared counters. While multiplexing, reschedule after a change
 * in which contexts are active.
 */
void armpmu_x_multiplex_update(struct armpmu_x_pmu_cpu *pmu_cpu, u64 now);
void armpmu_x_multiplex_resched(struct armpmu_x_pmu_cpu *pmu_cpu, u64 now);

#endif
