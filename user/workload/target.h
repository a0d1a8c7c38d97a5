/* SPDX-License-Identifier: GPL-2.0-only */
/* What to measure and for how long: a command, running processes or whole CPUs. */
#ifndef PMUX_WORKLOAD_TARGET_H
#define PMUX_WORKLOAD_TARGET_H

#include <sys/types.h>

#include "util/cpus.h"

/* Start from a zeroed struct. */
struct pmux_target {
	struct pmux_cpus cpus;		/* once resolved, all present CPUs if none was named */
	bool named_cpus;		/* -c or -C */
	bool everything;		/* every task on those CPUs; else @pids, else @command */
	bool no_inherit;
	bool exclusive;			/* do not share the counters with perf and KVM */
	pid_t *pids;
	size_t nr_pids;
	char **command;			/* or NULL */
	u64 timeout;			/* ns, or 0 */
};

void pmux_target_free(struct pmux_target *target);

/* ARMPMU_X_CONFIG_TASKS, _INHERIT and _EXCLUSIVE, as the target needs them. */
u32 pmux_target_config_flags(const struct pmux_target *target);
/*
 * The one line that says what a run does. @doing is such as "counting cycles";
 * @levels are ARMPMU_X_LEVEL_*. @how_long may be NULL, for what the target says.
 */
void pmux_target_announce(const struct pmux_target *target, const char *doing, u32 levels,
			  const char *how_long);

#endif
