/* SPDX-License-Identifier: GPL-2.0-only */
/* A context's statistical profiling. */
#ifndef ARMPMU_X_SPE_SPE_H
#define ARMPMU_X_SPE_SPE_H

#include <linux/hrtimer.h>

#include "core/pages.h"

struct armpmu_x_context;
struct task_struct;

/* Offsets never wrap; the picture is in spe/buffer.c. */
struct armpmu_x_spe_buffer {
	struct armpmu_x_buffer ring;
	u64 start;
	u64 position;
	u64 limit;
	u32 flags;			/* ARMPMU_X_CHUNK_* for what is not yet published */
	u64 chunk_head;
	u64 chunk_starts[ARMPMU_X_NR_CHUNKS]; /* those in the control page are the reader's to spoil */
};

struct armpmu_x_spe {
	bool held;
	bool started;
	bool enabled;			/* the buffer is */
	bool stalled;			/* for lack of room */
	bool polled;
	bool timer_runs;
	u64 pmsicr;			/* while the CPU is powered down */
	u64 stalled_at;			/* these two in the context's time */
	u64 polled_at;
	struct hrtimer poll;
	struct armpmu_x_spe_buffer buffer;
};

void armpmu_x_spe_init(struct armpmu_x_spe *spe);

/* Under the claims lock. */
int armpmu_x_spe_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
void armpmu_x_spe_detach(struct armpmu_x_context *context);

/* On the CPU, with interrupts off, for its owner. */
void armpmu_x_spe_start(struct armpmu_x_context *context);
void armpmu_x_spe_stop(struct armpmu_x_context *context);
void armpmu_x_spe_filter_enable(struct armpmu_x_context *context, const struct task_struct *next);
void armpmu_x_spe_filter_disable(void);
void armpmu_x_spe_flush(struct armpmu_x_context *context);
void armpmu_x_spe_suspend(struct armpmu_x_context *context);
void armpmu_x_spe_resume(struct armpmu_x_context *context);
void armpmu_x_spe_account_gap(struct armpmu_x_context *context);

/* spe/config.c: work out the registers into the context's status, and write the filters. */
int armpmu_x_spe_config_prepare(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
void armpmu_x_spe_config_write(const struct armpmu_x_status *status);

/* spe/buffer.c: on the CPU, with interrupts off and the buffer disabled. */
bool armpmu_x_spe_buffer_resume(struct armpmu_x_context *context);
bool armpmu_x_spe_buffer_advance(struct armpmu_x_context *context, bool mark_gap);
void armpmu_x_spe_buffer_publish(struct armpmu_x_context *context);
/* From anywhere. */
bool armpmu_x_spe_buffer_is_readable(const struct armpmu_x_context *context);

#endif
