/* SPDX-License-Identifier: GPL-2.0-only */
/* Branch stacks. */
#ifndef ARMPMU_X_PMU_BRBE_H
#define ARMPMU_X_PMU_BRBE_H

#include "armpmu_x.h"

#define ARMPMU_X_MAX_BRANCHES	64

struct armpmu_x_context;
struct armpmu_x_counter;
struct perf_branch_entry;
struct pt_regs;

struct armpmu_x_brbe {
	bool held;
	bool lost;			/* perf had BRBE at the latest overflow */
	struct armpmu_x_counter *counter; /* any that the context has to itself */
	struct armpmu_x_counter *decoy;	/* keeps a sampled lease off the cycle counter */
	u64 captured_at;		/* the interrupted PC */
	u32 nr_entries;
	struct perf_branch_entry *entries;
};

/* Under the claims lock, once the context has its counters. */
int armpmu_x_brbe_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
void armpmu_x_brbe_detach(struct armpmu_x_context *context);

/* On the CPU, with interrupts off. A restart forgets all branches, and records if active. */
void armpmu_x_brbe_restart(struct armpmu_x_context *context);
void armpmu_x_brbe_stop(struct armpmu_x_context *context);
void armpmu_x_brbe_capture(struct armpmu_x_context *context, struct pt_regs *regs);
/* Put the captured stack in a sample. Returns the end of what it wrote. */
u64 *armpmu_x_brbe_write(u64 *at, struct armpmu_x_context *context);

#endif
