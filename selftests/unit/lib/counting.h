/* SPDX-License-Identifier: GPL-2.0-only */
/* "pmux stat" without the hardware: a command line is planned, and the test supplies the counts. */
#ifndef PMUX_UNIT_COUNTING_H
#define PMUX_UNIT_COUNTING_H

#include "cli/stat_options.h"

#define COUNTING_CPUS	2
#define MIDR_N1		0x413fd0c1
#define MIDR_V2		0x410fd4f0
#define MIDR_V3		0x410fd841

struct counting {
	/* Each CPU has six counters and every event that PMCEID can name, until a test says no. */
	struct pmux_cpu_info cpus[COUNTING_CPUS];
	struct pmux_stat_options options;
	struct pmux_core_types core_types;
	struct pmux_stat_plan plan;
	struct pmux_metric_columns columns;
	struct pmux_stat_counts before, now;	/* @now starts at one second, with no counts */
};

struct counting *counting_new(u64 midr0, u64 midr1);
/* @line is stat's options, with single spaces between. */
int counting_plan(struct counting *counting, const char *line);

/* Give event @name, wherever the plan has it, a count on @cpu. It ran @running of @enabled ms. */
void counting_set_part(struct counting *counting, const char *name, unsigned int cpu, u64 count,
		       u64 running, u64 enabled);
/* "cycles=100 instructions=50": counts on CPU 0, for the whole second. */
void counting_set(struct counting *counting, const char *counts);

struct pmux_result counting_result(const struct counting *counting);
/* @result as the options print it, with runs of spaces squeezed to one. */
char *counting_print(struct counting *counting, const struct pmux_result *result);
char *counting_output(struct counting *counting);

#endif
