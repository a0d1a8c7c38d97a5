/* SPDX-License-Identifier: GPL-2.0-only */
/* The flags that pmux shares with perf or WindowsPerf, but reads in another way. */
#ifndef PMUX_DIALECT_CLASHES_H
#define PMUX_DIALECT_CLASHES_H

#include "dialect/flags.h"

/* A flag that pmux has too, and how to tell that a line means the other tool's. */
struct pmux_flag_clash {
	u32 commands;
	const char *flag;
	/* @value is what the other tool would take after the flag; @rest follows it. */
	bool (*is_foreign)(const char *value, char **rest);
	const char *ours;	/* what the flag means to pmux */
	const char *advice;
	const char *spelling;
	bool warning;		/* the line may as well be meant for pmux, so it runs */
};

extern const struct pmux_flag_clash pmux_flag_clashes[];

#endif
