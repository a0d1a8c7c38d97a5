/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A context is a session's part on one CPU. It is
 *	attached, and holds hardware, while the CPU is online;
 *	started, between START and STOP; and
 *	active, while it is started and its target runs.
 */
#ifndef ARMPMU_X_SESSION_CONTEXT_H
#define ARMPMU_X_SESSION_CONTEXT_H

#include <linux/irq_work.h>

#include "core/cpu.h"
#include "core/ring.h"
#include "pmu/brbe.h"
#include "pmu/group.h"
#include "session/session.h"
#include "spe/spe.h"

struct armpmu_x_task;
struct eventfd_ctx;

/* Who ran last, for an overflow that arrives after the switch. */
struct armpmu_x_prev_task {
	u32 pid;
	u32 tid;
	u64 user_pc;
};

struct armpmu_x_context {
	struct list_head link;		/* in the CPU's list, while started */
	struct armpmu_x_session *session;
	struct armpmu_x_cpu *cpu;
	bool attached;
	bool started;
	bool active;
	bool follows_tasks;
	bool per_thread;
	struct armpmu_x_task *task;	/* the followed one that runs now */
	u64 active_since;
	struct armpmu_x_prev_task prev_task;

	u32 nr_groups;
	struct armpmu_x_group *groups;
	struct armpmu_x_pmu_event *events; /* one for each event */

	struct armpmu_x_buffer control;
	struct armpmu_x_ring ring;
	struct armpmu_x_spe spe;
	struct armpmu_x_brbe brbe;
	struct irq_work wakeup;
	struct eventfd_ctx *eventfd;

	struct armpmu_x_status status;
	u64 noticed[ARMPMU_X_NOTICE_BUFFER_FAULT + 1]; /* what each notice last said */
};

static inline struct armpmu_x_control *armpmu_x_control(const struct armpmu_x_context *context)
{
	return context->control.base;
}

/* The time for which it has been active. */
static inline u64 armpmu_x_context_time(const struct armpmu_x_context *context, u64 now)
{
	return context->status.time_enabled + (context->active ? now - context->active_since : 0);
}

/* Safe in an NMI, and under the scheduler's locks. */
static inline void armpmu_x_context_wake(struct armpmu_x_context *context)
{
	irq_work_queue(&context->wakeup);
}

struct armpmu_x_context *armpmu_x_context_create(struct armpmu_x_session *session,
						 unsigned int cpu);
void armpmu_x_context_destroy(struct armpmu_x_context *context);

/* Under the claims lock. */
int armpmu_x_context_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
void armpmu_x_context_detach(struct armpmu_x_context *context);

/* On its CPU, with interrupts off. */
void armpmu_x_context_sync(struct armpmu_x_context *context, bool started);
void armpmu_x_context_account(struct armpmu_x_context *context);
void armpmu_x_contexts_switch(struct armpmu_x_cpu *cpu, struct task_struct *next);

#endif
