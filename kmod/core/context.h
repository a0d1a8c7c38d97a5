/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A context is a session's part on one CPU. This is the part of it that the units
 * share; session/context.h adds each unit's own state. A context is
 *
 *	attached while its CPU is online: it owns hardware;
 *	started between START and STOP; and
 *	active while it is started and its target is running: it measures.
 */
#ifndef ARMPMU_X_CORE_CONTEXT_H
#define ARMPMU_X_CORE_CONTEXT_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/wait.h>

#include "core/cpu.h"
#include "core/pages.h"

struct eventfd_ctx;

/* A session's configuration, copied from user space and checked. It is constant from then on. */
struct armpmu_x_session_config {
	u32 flags;			/* ARMPMU_X_CONFIG_* */
	u32 units;			/* ARMPMU_X_UNIT_* that it asks for */
	u32 ring_bytes;
	u32 stack_bytes;
	u32 branch_types;
	u32 branch_levels;
	u32 nr_events;
	u32 nr_groups;
	u32 nr_cgroups;
	bool samples;			/* some event has a period */
	bool gated;			/* it has cgroups or a user */
	kuid_t uid;
	u64 *cgroups;
	struct armpmu_x_event *events;
	struct armpmu_x_spe_config spe;
	struct armpmu_x_window_config windows;
	struct armpmu_x_event *window_events; /* or NULL */
	cpumask_var_t cpus;
};

/*
 * The followed task that was last switched in or out. An overflow that arrives in a context
 * switch, or skids past one, belongs to it though another task is current.
 */
struct armpmu_x_last_task {
	const struct task_struct *running; /* that task, or NULL once it is switched out */
	u32 pid;
	u32 tid;
	u64 user_pc;
};

struct armpmu_x_context {
	struct armpmu_x_cpu *cpu;
	const struct armpmu_x_session_config *config;
	struct pid_namespace *pid_ns;	/* of the ids in samples */
	struct cpumask *target_cpus;	/* the session's: where its target is likely to run */
	u32 session_id;

	/* While it is attached. These change under hw_lock, and @link only on the CPU. */
	u32 units;			/* ARMPMU_X_UNIT_* that it uses on this CPU */
	struct list_head link;		/* in cpu->contexts */

	bool started;
	bool active;
	bool follows_tasks;		/* its target is a set of tasks, not the whole CPU */
	u64 active_since;
	struct armpmu_x_last_task last_task;

	struct armpmu_x_buffer control;	/* the page with the rings' heads and tails */
	struct irq_work wakeup;
	struct eventfd_ctx *eventfd;	/* if set, a wake-up goes here and not to @readers */
	wait_queue_head_t *readers;

	struct armpmu_x_status status;
};

/* A context has a control page only if it has a ring. */
static inline u32 armpmu_x_control_bytes(const struct armpmu_x_session_config *config)
{
	return config->ring_bytes || config->spe.ring_bytes ? PAGE_SIZE : 0;
}

static inline struct armpmu_x_control *armpmu_x_control(const struct armpmu_x_context *context)
{
	return context->control.base;
}

/* The total time for which @context has been active, up to @now. */
static inline u64 armpmu_x_context_time(const struct armpmu_x_context *context, u64 now)
{
	return context->status.time_enabled + (context->active ? now - context->active_since : 0);
}

/* Wake the reader of the rings. This is safe in an NMI, and under the scheduler's locks. */
static inline void armpmu_x_context_wake(struct armpmu_x_context *context)
{
	irq_work_queue(&context->wakeup);
}

/* Nearly all sessions are in the initial PID namespace, which needs no lookup. */
static inline u32 armpmu_x_pid_of(struct task_struct *task, struct pid_namespace *ns)
{
	return ns == &init_pid_ns ? task->tgid : task_tgid_nr_ns(task, ns);
}

static inline u32 armpmu_x_tid_of(struct task_struct *task, struct pid_namespace *ns)
{
	return ns == &init_pid_ns ? task->pid : task_pid_nr_ns(task, ns);
}

/* The registers with which @task entered the kernel, or NULL if it has no user space. */
static inline struct pt_regs *armpmu_x_user_regs(struct task_struct *task)
{
	if (!task->mm || (task->flags & PF_KTHREAD) || !user_mode(task_pt_regs(task)))
		return NULL;
	return task_pt_regs(task);
}

/* @context starts zeroed. Destroy it even if this fails. */
int armpmu_x_context_init(struct armpmu_x_context *context, unsigned int cpu,
			  const struct armpmu_x_session_config *config,
			  struct pid_namespace *pid_ns, wait_queue_head_t *readers);
void armpmu_x_context_destroy(struct armpmu_x_context *context);

/* Under hw_lock. The id of the oldest session that uses @unit on @cpu, or 0. */
u32 armpmu_x_unit_session(const struct armpmu_x_cpu *cpu, u32 unit);
/* Under hw_lock. Fails, naming the owner, if a session or raw access has @unit on @cpu. */
int armpmu_x_unit_check_free(const struct armpmu_x_cpu *cpu, u32 unit,
			     struct armpmu_x_refusal *err);

#endif
