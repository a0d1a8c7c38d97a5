/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of test, reg, selftest and monitor. */
#ifndef PMUX_CLI_BRINGUP_OPTIONS_H
#define PMUX_CLI_BRINGUP_OPTIONS_H

#include "util/cpus.h"

enum pmux_bringup_option {
	PMUX_OPTION_CPU = 1 << 0,
	PMUX_OPTION_FORCE = 1 << 1,
	PMUX_OPTION_ALL = 1 << 2,
	PMUX_OPTION_ONCE = 1 << 3,
	PMUX_OPTION_TIMEOUT = 1 << 4,
	PMUX_OPTION_VERBOSE = 1 << 5,
	PMUX_OPTION_JSON = 1 << 6,
	PMUX_OPTION_OUTPUT = 1 << 7,
	PMUX_OPTION_HELP = 1 << 8,
	PMUX_OPTION_WORDS = 1 << 9,	/* arguments that are no option */
};

/* Start from a zeroed struct. */
struct pmux_bringup_options {
	u32 given;			/* enum pmux_bringup_option */
	struct pmux_cpus cpus;		/* as given, or else the online ones */
	u64 timeout;			/* nanoseconds */
	const char *output;
	char **words;			/* the other arguments, then NULL */
};

/* --json, --output and --help are always @allowed. Prints the help if it is asked for. */
int pmux_bringup_options_parse(struct pmux_bringup_options *options, u32 allowed,
			       const char *usage, int argc, char **argv);
/* Send standard output to --output's file. Call it once there is something to print. */
int pmux_bringup_redirect(const struct pmux_bringup_options *options);

#endif
