/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting windows: a few hundred cycles of user code, counted after each sample. */
#ifndef ARMPMU_X_PMU_WINDOW_H
#define ARMPMU_X_PMU_WINDOW_H

#include "pmu/counter.h"

struct armpmu_x_pmu_context;
struct task_struct;

/* What a counter does in a window. The events have the counters after these. */
enum { ARMPMU_X_WINDOW_TIMER, ARMPMU_X_WINDOW_RETURNS, ARMPMU_X_WINDOW_EVENTS };

/* A counter's part in the window that is open. */
struct armpmu_x_window_slot {
	struct armpmu_x_counter *counter;
	u64 start;			/* its total when the window opened */
	u64 upsets;			/* this changes if it is taken away or reprogrammed */
	u32 index;			/* of its event, among those of the windows */
};

/* A context's windows, of which at most one is open. */
struct armpmu_x_windows {
	struct armpmu_x_pmu_context *pmu;
	u32 wanted;			/* so many counters fit the largest group */
	u32 nr_counters;
	struct armpmu_x_counter *counters[ARMPMU_X_CYCLE_COUNTER];
	bool counting;			/* some of their filters are enabled */
	u32 next;			/* the first event of the group whose turn it is */
	u32 round;			/* how many times all groups have had their turn */

	bool open;
	u32 flags;			/* ARMPMU_X_WINDOW_* */
	const struct task_struct *task;	/* only to compare with */
	unsigned long switches;		/* of that task */
	u64 pc, period;			/* of the sample that opened it */
	u64 link;			/* the link register there */
	u32 nr_slots;
	struct armpmu_x_window_slot slots[ARMPMU_X_CYCLE_COUNTER];
};

struct armpmu_x_windows *armpmu_x_windows_create(struct armpmu_x_pmu_context *pmu);

/* The rest run on the CPU, with interrupts off. */

/* Take the fewest counters that will do, and balance afterwards. Detach even after a failure. */
int armpmu_x_windows_attach(struct armpmu_x_windows *windows);
void armpmu_x_windows_detach(struct armpmu_x_windows *windows);
/* For pmu/alloc.c: give a CPU's windows the free counters, or take back one if they can spare it. */
void armpmu_x_windows_grow(struct armpmu_x_pmu_cpu *pmu_cpu);
bool armpmu_x_windows_shrink(struct armpmu_x_pmu_cpu *pmu_cpu);
/* The target leaves the CPU: give up the open window, and stop counting. */
void armpmu_x_windows_stop(struct armpmu_x_windows *windows);

/* These two are called by overflow handlers, so they may run in an NMI. */

/* After a sample of the session's first event, which stood for @period events. */
void armpmu_x_window_open(struct armpmu_x_windows *windows, struct pt_regs *regs, u64 period);
void armpmu_x_window_overflow(struct armpmu_x_windows *windows, struct armpmu_x_counter *counter,
			      struct pt_regs *regs);

#endif
