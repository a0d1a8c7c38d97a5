/* SPDX-License-Identifier: GPL-2.0-only */
/* Branch stacks. BRBE belongs with the PMU because a counter's overflow freezes it. */
#ifndef ARMPMU_X_PMU_BRBE_H
#define ARMPMU_X_PMU_BRBE_H

#include "core/context.h"

#define ARMPMU_X_MAX_BRANCHES	64

struct armpmu_x_counter;
struct perf_branch_entry;
struct pt_regs;

struct armpmu_x_brbe {
	struct armpmu_x_context *context;
	bool held;			/* the context owns this CPU's BRBE */
	bool lost;			/* perf had BRBE at the latest overflow */
	struct armpmu_x_counter *counter; /* any pinned one: its lease shows what perf is doing */
	struct armpmu_x_counter *decoy;	/* takes the cycle counter, so that no sampled lease does */
	u64 captured_at;		/* the interrupted PC at the latest capture */
	u32 nr_entries;
	struct perf_branch_entry *entries; /* the latest capture, newest branch first */
};

int armpmu_x_brbe_init(struct armpmu_x_brbe *brbe, struct armpmu_x_context *context);
void armpmu_x_brbe_destroy(struct armpmu_x_brbe *brbe);

/* Under hw_lock, while the context has its counters. */
int armpmu_x_brbe_attach(struct armpmu_x_brbe *brbe, struct armpmu_x_refusal *err);
void armpmu_x_brbe_detach(struct armpmu_x_brbe *brbe);

/* The rest run on the CPU, with interrupts off. */

/* Both discard the recorded branches. A restart then records again, if the context is active. */
void armpmu_x_brbe_restart(struct armpmu_x_brbe *brbe);
void armpmu_x_brbe_stop(struct armpmu_x_brbe *brbe);
/* At an overflow: copy the frozen records to @brbe->entries. */
void armpmu_x_brbe_capture(struct armpmu_x_brbe *brbe, struct pt_regs *regs);
/* Put the captured branches in a sample, at @at. Returns the end of what it wrote. */
u64 *armpmu_x_brbe_write(u64 *at, const struct armpmu_x_brbe *brbe);

/* For core/pm.h. */
void armpmu_x_brbe_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_brbe_resume(struct armpmu_x_cpu *cpu);

#endif
