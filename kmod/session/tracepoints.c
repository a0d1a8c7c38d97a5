// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler's tracepoints. Each is hooked only while a session needs it. */
#include <linux/binfmts.h>
#include <linux/mutex.h>
#include <linux/tracepoint.h>

#include "core/compat.h"
#include "session/context.h"
#include "session/tasks.h"

struct hook {
	const char *name;
	void *probe;
	bool for_branches;		/* as well as for tasks */
	struct tracepoint *tracepoint;
	unsigned int users;
};

/* Before the switch, under the run queue's lock. */
static void on_switch(void *unused, bool preempt, struct task_struct *previous,
		      struct task_struct *next, unsigned int previous_state)
{
	armpmu_x_contexts_switch(armpmu_x_this_cpu(), next);
}

static void on_fork(void *unused, ARMPMU_X_FORK_ARGUMENTS)
{
	armpmu_x_tasks_fork(task);
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	armpmu_x_tasks_exec(program->secureexec);
}

static void on_exit(void *unused, ARMPMU_X_EXIT_ARGUMENTS)
{
	armpmu_x_tasks_exit();
}

static DEFINE_MUTEX(hooks_lock);
static struct hook hooks[] = {
	{ "sched_switch", on_switch, true },
	{ "task_newtask", on_fork },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
};

static bool is_needed(const struct hook *hook, const struct armpmu_x_request *request)
{
	return (request->flags & ARMPMU_X_CONFIG_TASKS) ||
	       (hook->for_branches && request->branch_types);
}

static void put_hooks_before(struct hook *end, const struct armpmu_x_request *request)
{
	for (struct hook *hook = hooks; hook < end; hook++) {
		if (is_needed(hook, request) && !--hook->users)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
	}
}

int armpmu_x_tracepoints_get(const struct armpmu_x_request *request)
{
	int ret = 0;

	mutex_lock(&hooks_lock);
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (!is_needed(hook, request))
			continue;
		if (!hook->users)
			ret = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
		if (ret) {
			put_hooks_before(hook, request);
			break;
		}
		hook->users++;
	}
	mutex_unlock(&hooks_lock);
	return ret;
}

/* A probe that still runs can reach nothing of the session's, so there is no need to wait. */
void armpmu_x_tracepoints_put(const struct armpmu_x_request *request)
{
	mutex_lock(&hooks_lock);
	put_hooks_before(hooks + ARRAY_SIZE(hooks), request);
	mutex_unlock(&hooks_lock);
}

static void match_name(struct tracepoint *tracepoint, void *argument)
{
	struct hook *hook = argument;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

/* They are not exported, so they are found by name. */
int armpmu_x_tracepoints_init(void)
{
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		for_each_kernel_tracepoint(match_name, hook);
		if (!hook->tracepoint) {
			pr_err("this kernel has no tracepoint %s\n", hook->name);
			return -ENOENT;
		}
	}
	return 0;
}

void armpmu_x_tracepoints_exit(void)
{
	tracepoint_synchronize_unregister();
}
