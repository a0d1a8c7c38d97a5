/* SPDX-License-Identifier: GPL-2.0-only */
/* SPE's part of a context. */
#ifndef ARMPMU_X_SPE_SPE_H
#define ARMPMU_X_SPE_SPE_H

#include <linux/hrtimer.h>

#include "core/context.h"
#include "spe/buffer.h"

struct armpmu_x_spe {
	struct armpmu_x_context *context;
	bool held;			/* the context owns this CPU's SPE */
	bool started;
	bool enabled;			/* PMBLIMITR_EL1.E is set */
	bool stalled;			/* the ring is full, and waits for the reader */
	bool timer_runs;
	u64 pmsicr;			/* saved while the CPU is powered down */
	u64 stalled_at;			/* these two go by armpmu_x_context_time() */
	u64 polled_at;
	struct hrtimer poll;
	struct armpmu_x_spe_buffer buffer;
};

/* @spe starts zeroed. Destroy it even if this fails. */
int armpmu_x_spe_init(struct armpmu_x_spe *spe, struct armpmu_x_context *context);
void armpmu_x_spe_destroy(struct armpmu_x_spe *spe);

/* Under hw_lock. On success, the caller has got the CPU's SPE device. */
int armpmu_x_spe_prepare(struct armpmu_x_spe *spe, struct armpmu_x_refusal *err);
/* After that, on the CPU with interrupts off. */
void armpmu_x_spe_attach(struct armpmu_x_spe *spe);
void armpmu_x_spe_detach(struct armpmu_x_spe *spe);

/* These run on the CPU with interrupts off, while the context owns SPE. */
void armpmu_x_spe_start(struct armpmu_x_spe *spe);
void armpmu_x_spe_stop(struct armpmu_x_spe *spe);
/* Turn sampling on for the task @next, or off, by the exception levels in PMSCR_EL1. */
void armpmu_x_spe_filter_enable(struct armpmu_x_spe *spe, const struct task_struct *next);
void armpmu_x_spe_filter_disable(void);
/* Publish the records written so far, and restart the hardware if the ring has room. */
void armpmu_x_spe_flush(struct armpmu_x_spe *spe);
/* If the ring is full, add the time that it has been so to the status. */
void armpmu_x_spe_account_gap(struct armpmu_x_spe *spe);

/* For core/pm.h. */
void armpmu_x_spe_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_spe_resume(struct armpmu_x_cpu *cpu);

#endif
