/* SPDX-License-Identifier: GPL-2.0-only */
/* What to measure and for how long: the options that stat, record and sample share. */
#ifndef PMUX_WORKLOAD_TARGET_H
#define PMUX_WORKLOAD_TARGET_H

#include <getopt.h>
#include <sys/types.h>

#include "util/cpus.h"

/* Start from a zeroed struct. */
struct pmux_target {
	struct pmux_cpus cpus;		/* once resolved, all present CPUs if none was named */
	bool named_cpus;		/* -c or -C */
	bool everything;		/* every task on those CPUs; else @pids, else @command */
	bool no_inherit;
	pid_t *pids;
	size_t nr_pids;
	char **command;			/* or NULL */
	u64 timeout;			/* ns, or 0 */
};

/* A command's own long options keep below these numbers. */
enum {
	PMUX_OPTION_TIMEOUT = 0x1000,
	PMUX_OPTION_INHERIT,
	PMUX_OPTION_NO_INHERIT,
};

#define PMUX_TARGET_SHORT_OPTIONS "ac:C:kp:"
#define PMUX_TARGET_LONG_OPTIONS					\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "cpu", required_argument, NULL, 'c' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "timeout", required_argument, NULL, PMUX_OPTION_TIMEOUT },	\
	{ "inherit", no_argument, NULL, PMUX_OPTION_INHERIT },		\
	{ "no-inherit", no_argument, NULL, PMUX_OPTION_NO_INHERIT }

/* Lines for --help; descriptions start in column 25. */
extern const char pmux_target_help[];

/* Take what getopt_long() returned. 0 if taken, 1 if it is not one of the above, or -errno. */
int pmux_target_option(struct pmux_target *target, int option, const char *argument);
/* After the last option. @rest is argv + optind: the command, if any. */
int pmux_target_resolve(struct pmux_target *target, char **rest);
void pmux_target_free(struct pmux_target *target);

/* ARMPMU_X_CONFIG_TASKS and _INHERIT, as the target needs them. */
u32 pmux_target_config_flags(const struct pmux_target *target);
/*
 * The one line that says what a run does. @doing is such as "counting cycles";
 * @levels are ARMPMU_X_LEVEL_*. @how_long may be NULL, for what the target says.
 */
void pmux_target_announce(const struct pmux_target *target, const char *doing, u32 levels,
			  const char *how_long);

#endif
