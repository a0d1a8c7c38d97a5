/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands and flags of perf and WindowsPerf that pmux lacks. */
#ifndef PMUX_DIALECT_FLAGS_H
#define PMUX_DIALECT_FLAGS_H

#include "util/base.h"

/* A row applies to a set of these commands. */
enum {
	IN_PMUX		= 1 << 0,	/* where the command's name goes */
	IN_STAT		= 1 << 1,
	IN_RECORD	= 1 << 2,
	IN_SAMPLE	= 1 << 3,
	IN_MEM_RECORD	= 1 << 4,
	IN_C2C_RECORD	= 1 << 5,
	IN_REPORT	= 1 << 6,
	IN_MEM_REPORT	= 1 << 7,
	IN_C2C		= 1 << 8,
	IN_SCRIPT	= 1 << 9,
	IN_ANNOTATE	= 1 << 10,
	IN_LIST		= 1 << 11,
	IN_MAN		= 1 << 12,
	IN_TEST		= 1 << 13,

	IN_MEM_RECORDERS = IN_MEM_RECORD | IN_C2C_RECORD,
	IN_RECORDERS	= IN_RECORD | IN_SAMPLE | IN_MEM_RECORDERS,
	IN_REPORTS	= IN_REPORT | IN_MEM_REPORT,
	IN_READERS	= IN_REPORTS | IN_C2C | IN_SCRIPT | IN_ANNOTATE,
};

/* Flags that pmux lacks. The first row that names one is used. A table ends with an empty row. */
struct pmux_foreign_flags {
	u32 commands;
	const char *flags;	/* with spaces between */
	const char *advice;
	const char *spelling;	/* ends the advice: options, a line "pmux ...", or "" */
};

extern const struct pmux_foreign_flags pmux_perf_flags[], pmux_windowsperf_flags[];

#endif
