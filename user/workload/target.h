/* SPDX-License-Identifier: GPL-2.0-only */
/* What to measure and for how long: a command, running tasks, cgroups or whole CPUs. */
#ifndef PMUX_WORKLOAD_TARGET_H
#define PMUX_WORKLOAD_TARGET_H

#include <sys/types.h>

#include "device/session.h"
#include "workload/cgroups.h"

#define PMUX_FOREVER UINT64_MAX

/* Start from a zeroed struct. */
struct pmux_target {
	struct pmux_cpus cpus;		/* once resolved, all present CPUs if none was named */
	bool named_cpus;		/* -c or -C */
	bool everything;		/* every task on those CPUs; else @pids, else @command */
	bool each_thread;		/* with @everything: follow each, to count them apart */
	bool threads;			/* @pids name threads, and not their processes */
	bool no_inherit, typed_inherit;
	bool exclusive;			/* do not share the counters with perf and KVM */
	pid_t *pids;
	size_t nr_pids;
	struct pmux_cgroups cgroups;	/* with @everything: only the tasks in these, if any */
	const char *user;		/* and only this user's, or NULL */
	uid_t uid;
	char **command;			/* or NULL */
	u64 delay;			/* ns; PMUX_FOREVER is until it is enabled */
	u64 timeout;			/* ns from the end of a delay, or 0 */
	const char *control;		/* the argument of --control, or NULL */
};

void pmux_target_free(struct pmux_target *target);

/* A plan with the target's CPUs, flags, cgroups and user. free() its cgroups. */
struct pmux_session_plan pmux_target_session_plan(const struct pmux_target *target);

/* Is it the command that is measured, and not only the length of the run that it sets? */
static inline bool pmux_target_is_command(const struct pmux_target *target)
{
	return !target->everything && !target->nr_pids;
}

/*
 * The one line that says what a run does. @doing is such as "counting cycles";
 * @levels are ARMPMU_X_LEVEL_*. @how_long may be NULL, for what the target says.
 */
void pmux_target_announce(const struct pmux_target *target, const char *doing, u32 levels,
			  const char *how_long);

#endif
