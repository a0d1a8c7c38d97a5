/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose a recording, its symbol files and its samples. */
#ifndef PMUX_CLI_INPUT_OPTIONS_H
#define PMUX_CLI_INPUT_OPTIONS_H

#include <getopt.h>

#include "profile/options.h"

enum {
	PMUX_OPT_RAW = 0x1000,
	PMUX_OPT_MIDR,
	PMUX_OPT_SOURCES,
	PMUX_OPT_THREADS,
	PMUX_OPT_SYMFS,
	PMUX_OPT_KALLSYMS,
	PMUX_OPT_VMLINUX,
	PMUX_OPT_OBJDUMP,
	PMUX_OPT_NO_DEMANGLE,
	PMUX_OPT_COMM,
	PMUX_OPT_DSO,
	PMUX_OPT_PID,
	PMUX_OPT_TID,
	PMUX_OPT_TIME,
	PMUX_OPT_CLOCK,
	PMUX_OPT_IGNORED,
};

#define PMUX_INPUT_SHORT_OPTIONS "i:c:C:S:f"

#define PMUX_INPUT_LONG_OPTIONS						\
	{ "input", required_argument, NULL, 'i' },			\
	{ "raw", no_argument, NULL, PMUX_OPT_RAW },			\
	{ "midr", required_argument, NULL, PMUX_OPT_MIDR },		\
	{ "sources", required_argument, NULL, PMUX_OPT_SOURCES },	\
	{ "threads", required_argument, NULL, PMUX_OPT_THREADS },	\
	{ "symfs", required_argument, NULL, PMUX_OPT_SYMFS },		\
	{ "kallsyms", required_argument, NULL, PMUX_OPT_KALLSYMS },	\
	{ "vmlinux", required_argument, NULL, PMUX_OPT_VMLINUX },	\
	{ "objdump", required_argument, NULL, PMUX_OPT_OBJDUMP },	\
	{ "no-demangle", no_argument, NULL, PMUX_OPT_NO_DEMANGLE },	\
	{ "symbol", required_argument, NULL, 'S' },			\
	{ "symbols", required_argument, NULL, 'S' },			\
	{ "comm", required_argument, NULL, PMUX_OPT_COMM },		\
	{ "comms", required_argument, NULL, PMUX_OPT_COMM },		\
	{ "dso", required_argument, NULL, PMUX_OPT_DSO },		\
	{ "dsos", required_argument, NULL, PMUX_OPT_DSO },		\
	{ "cpu", required_argument, NULL, 'c' },			\
	{ "pid", required_argument, NULL, PMUX_OPT_PID },		\
	{ "tid", required_argument, NULL, PMUX_OPT_TID },		\
	{ "time", required_argument, NULL, PMUX_OPT_TIME },		\
	{ "clock", required_argument, NULL, PMUX_OPT_CLOCK },		\
	{ "force", no_argument, NULL, 'f' },				\
	{ "stdio", no_argument, NULL, PMUX_OPT_IGNORED }

/* The lines of --help for those options. */
extern const char pmux_input_help[];

/* Take what getopt_long() returned. Silent -ENOENT if it is not one of those options. */
int pmux_input_option(struct pmux_input *input, int option, const char *argument);

#endif
