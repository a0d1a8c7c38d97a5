/* SPDX-License-Identifier: GPL-2.0-only */
/* The command lines of "record", "sample", "top" and "mem record", which share one recorder. */
#ifndef PMUX_CLI_RECORD_OPTIONS_H
#define PMUX_CLI_RECORD_OPTIONS_H

#include "hist/sort.h"
#include "record/options.h"

enum pmux_record_command {
	PMUX_COMMAND_RECORD,
	PMUX_COMMAND_SAMPLE,
	PMUX_COMMAND_MEM_RECORD,
	PMUX_COMMAND_TOP,
};

/* Start from a struct that is zeroed but for @command and @opts.arguments. */
struct pmux_record_args {
	enum pmux_record_command command;
	struct pmux_record_opts opts;
	bool help;			/* it has been printed */
	const char *program;		/* --pe_file */

	/* The closing report. */
	bool annotate, disassemble;
	char *symbol;

	/* "top" */
	struct pmux_sort sort;
	u64 rows, rounds;		/* 0 for as many as fit, and no limit */

	/* "mem record" */
	bool loads, stores;
	u64 min_latency;
};

/* Prints the reason for a failure. Free @args->opts either way. */
int pmux_record_args_parse(struct pmux_record_args *args, int argc, char **argv);

/* pmux_verb_take() for the "record" of "mem record" and "c2c record". */
bool pmux_mem_take_record_verb(int argc, char **argv);

#endif
