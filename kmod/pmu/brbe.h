/* SPDX-License-Identifier: GPL-2.0-only */
/* Branch stacks. BRBE belongs with the PMU because a counter's overflow freezes it. */
#ifndef ARMPMU_X_PMU_BRBE_H
#define ARMPMU_X_PMU_BRBE_H

#include <linux/irq_work.h>

#include "core/context.h"

#define ARMPMU_X_MAX_BRANCHES	64

struct armpmu_x_counter;

struct armpmu_x_brbe {
	struct armpmu_x_context *context;
	bool held;			/* the context owns this CPU's BRBE */
	bool lost;			/* at the latest overflow, perf had taken or frozen BRBE */
	struct armpmu_x_counter *counter; /* any pinned one: its lease shows what perf is doing */
	bool in_overflow;		/* from an overflow of ours until its handler returns */
	bool frozen_by_perf;		/* at some time in this session */
	u64 least_age;			/* timer ticks from a freeze to its overflow's handling */
	struct irq_work recheck;	/* in case an overflow's interrupt never comes */
};

void armpmu_x_brbe_init(struct armpmu_x_brbe *brbe, struct armpmu_x_context *context);
void armpmu_x_brbe_destroy(struct armpmu_x_brbe *brbe);

/* The rest run on the CPU, with interrupts off. */

/* While the context has its counters, and nobody else has BRBE. */
int armpmu_x_brbe_attach(struct armpmu_x_brbe *brbe, struct armpmu_x_refusal *err);
void armpmu_x_brbe_detach(struct armpmu_x_brbe *brbe);

/* Both discard the recorded branches. A restart then records again, if the context is active. */
void armpmu_x_brbe_restart(struct armpmu_x_brbe *brbe);
void armpmu_x_brbe_stop(struct armpmu_x_brbe *brbe);
/* At the overflow of any of the module's counters, before a sample is written. */
void armpmu_x_brbe_overflow(struct armpmu_x_brbe *brbe);
/* Put the recorded branches in a sample, at @at. Returns the end of what it wrote. */
u64 *armpmu_x_brbe_write(u64 *at, const struct armpmu_x_brbe *brbe);
/* After the handler of any interrupt or NMI: restart BRBE, unless a sample still needs it. */
void armpmu_x_brbe_irq_exit(void);

/* For core/pm.h. */
void armpmu_x_brbe_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_brbe_resume(struct armpmu_x_cpu *cpu);

#endif
