/* SPDX-License-Identifier: GPL-2.0-only */
/* The second word of "mem record" and its like, which perf lets options precede. */
#ifndef PMUX_CLI_VERB_H
#define PMUX_CLI_VERB_H

#include <getopt.h>

#include "util/base.h"

/*
 * The index of the first word that is neither an option nor an option's
 * argument, or @argc. Silent: the verb's own parser reports bad options.
 */
int pmux_verb_position(int argc, char **argv, const char *letters, const struct option *options);
/* If that word is @verb, or three or more of its first letters, move it to argv[1]. */
bool pmux_verb_take(const char *verb, int argc, char **argv, const char *letters,
		    const struct option *options);

#endif
