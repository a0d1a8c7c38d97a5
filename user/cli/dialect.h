/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUX_CLI_DIALECT_H
#define PMUX_CLI_DIALECT_H

#include <getopt.h>

/* getopt_long() for @command, such as "mem record". On '?', the error has been printed. */
int pmux_getopt(const char *command, int argc, char **argv, const char *letters,
		const struct option *options);

#endif
