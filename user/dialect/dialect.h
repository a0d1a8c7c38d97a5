/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading options, with hints for a command line that was written for perf or WindowsPerf. */
#ifndef PMUX_DIALECT_DIALECT_H
#define PMUX_DIALECT_DIALECT_H

#include <getopt.h>
#include <stdbool.h>

#include "util/base.h"

/*
 * getopt_long() for @command, such as "mem record". On '?', the error and a hint have been
 * printed, and the caller adds nothing. It also gives '?' for an option that @command has, if the
 * command line uses it as another tool would.
 */
int pmux_getopt(const char *command, int argc, char **argv, const char *letters,
		const struct option *options);
/* If @name is a command of perf or WindowsPerf that pmux lacks, print that error. */
bool pmux_explain_foreign_command(const char *name);

/* Take optarg, the value of @option, as a whole number in a range. A failure is explained. */
int pmux_option_number(const char *option, u64 least, u64 most, u64 *number);

#endif
