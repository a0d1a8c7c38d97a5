// SPDX-License-Identifier: GPL-2.0-only
/* Turning a context on and off as its target comes and goes. Interrupts are off throughout. */
#include <linux/sched/clock.h>

#include "session/context.h"
#include "session/tasks.h"

static void set_filters(struct armpmu_x_context *context, bool enable)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, context) {
		if (group->scheduled)
			armpmu_x_group_set_filter(group, enable);
	}
}

static void account_to_thread(struct armpmu_x_context *context, u64 now)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, context)
		armpmu_x_group_account(group, now,
				       &context->task->counts[group->events - context->events]);
}

/* Counters start before SPE and stop after it, so that its own events miss nothing. */
static void activate(struct armpmu_x_context *context, struct task_struct *next)
{
	u64 now = sched_clock();

	context->active_since = now;
	barrier(); /* an NMI that sees it active reads the time */
	context->active = true;
	if (context->brbe.held)
		armpmu_x_brbe_restart(context);
	set_filters(context, true);
	if (context->cpu->mux.multiplexing)
		armpmu_x_multiplex_resched(context->cpu, now);
	if (context->spe.held) {
		isb(); /* the gates are open */
		armpmu_x_spe_filter_enable(context, next);
	}
}

static void deactivate(struct armpmu_x_context *context)
{
	const struct armpmu_x_task *task = context->task;
	u64 now;

	if (context->spe.held)
		armpmu_x_spe_filter_disable();
	set_filters(context, false);
	if (task && context->ring.record) {
		context->prev_task.pid = task->thread.pid;
		context->prev_task.tid = task->thread.tid;
		context->prev_task.user_pc = armpmu_x_user_regs(current) ?
					     armpmu_x_user_regs(current)->pc : 0;
	}
	now = sched_clock();
	context->status.time_enabled += now - context->active_since;
	context->active = false;
	if (context->brbe.held)
		armpmu_x_brbe_stop(context);
	if (context->cpu->mux.multiplexing)
		armpmu_x_multiplex_resched(context->cpu, now);
	if (context->per_thread)
		account_to_thread(context, now);
}

/* Credit the thread that is running with what it has counted so far. */
void armpmu_x_context_account(struct armpmu_x_context *context)
{
	if (context->per_thread && context->task)
		account_to_thread(context, sched_clock());
}

static void retarget(struct armpmu_x_context *context, struct armpmu_x_task *task,
		     struct task_struct *next)
{
	if (task && context->task) {
		/* From one target to another, the counters and SPE just keep running. */
		armpmu_x_context_account(context);
		if (context->brbe.held)
			armpmu_x_brbe_restart(context);
	} else if (task) {
		activate(context, next);
	} else if (context->task) {
		deactivate(context);
	}
	context->task = task;
}

void armpmu_x_contexts_switch(struct armpmu_x_cpu *cpu, struct task_struct *next)
{
	struct armpmu_x_context *context;

	list_for_each_entry(context, &cpu->contexts, link) {
		if (context->follows_tasks)
			retarget(context, armpmu_x_task_find(context->session, next), next);
		else if (context->brbe.held)
			armpmu_x_brbe_restart(context);
	}
}

static void start(struct armpmu_x_context *context)
{
	context->started = true;
	list_add_tail(&context->link, &context->cpu->contexts);
	armpmu_x_multiplex_update(context->cpu, sched_clock());
	if (context->spe.held)
		armpmu_x_spe_start(context);
	if (!context->follows_tasks)
		activate(context, current);
}

static void stop(struct armpmu_x_context *context)
{
	if (context->active)
		deactivate(context);
	context->task = NULL;
	if (context->spe.held)
		armpmu_x_spe_stop(context);
	list_del(&context->link);
	context->started = false;
	armpmu_x_multiplex_update(context->cpu, sched_clock());
}

/* Also finds out whether the task that is running here has come to be followed. */
void armpmu_x_context_sync(struct armpmu_x_context *context, bool started)
{
	lockdep_assert_irqs_disabled();
	if (started && !context->started)
		start(context);
	else if (!started && context->started)
		stop(context);
	if (started && context->follows_tasks)
		retarget(context, armpmu_x_task_find(context->session, current), current);
}
