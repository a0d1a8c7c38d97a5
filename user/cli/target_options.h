/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that stat, record and sample share: what to measure, and for how long. */
#ifndef PMUX_CLI_TARGET_OPTIONS_H
#define PMUX_CLI_TARGET_OPTIONS_H

#include <getopt.h>

#include "workload/target.h"

/* A command's own long options keep below these numbers. */
enum {
	PMUX_OPT_TIMEOUT = 0x1000,
	PMUX_OPT_INHERIT,
	PMUX_OPT_NO_INHERIT,
	PMUX_OPT_EXCLUSIVE,
	PMUX_OPT_THREAD,
	PMUX_OPT_CONTROL,
};

#define PMUX_TARGET_SHORT_OPTIONS "ac:C:kp:G:u:D:"
#define PMUX_TARGET_LONG_OPTIONS					\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "cpu", required_argument, NULL, 'c' },			\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "tid", required_argument, NULL, PMUX_OPT_THREAD },		\
	{ "cgroup", required_argument, NULL, 'G' },			\
	{ "uid", required_argument, NULL, 'u' },			\
	{ "delay", required_argument, NULL, 'D' },			\
	{ "control", required_argument, NULL, PMUX_OPT_CONTROL },	\
	{ "timeout", required_argument, NULL, PMUX_OPT_TIMEOUT },	\
	{ "exclusive", no_argument, NULL, PMUX_OPT_EXCLUSIVE },		\
	{ "inherit", no_argument, NULL, PMUX_OPT_INHERIT },		\
	{ "no-inherit", no_argument, NULL, PMUX_OPT_NO_INHERIT }

/* Lines for --help; descriptions start in column 25. */
extern const char pmux_target_help[];

/* Take what getopt_long() returned. 0 if taken, 1 if it is not one of the above, or -errno. */
int pmux_target_option(struct pmux_target *target, int option, const char *argument);
/* After the last option. @rest is argv + optind: the command, if any. */
int pmux_target_resolve(struct pmux_target *target, char **rest);
/* Fail if one of @cpus is offline. With @period_hint, a large number is taken for perf's -c. */
int pmux_check_cpus_online(const struct pmux_cpus *cpus, bool period_hint);

#endif
