/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of "pmux stat". */
#ifndef PMUX_CLI_STAT_OPTIONS_H
#define PMUX_CLI_STAT_OPTIONS_H

#include "stat/interval.h"

struct pmux_stat_options {
	struct pmux_stat_request request;
	struct pmux_target target;
	struct pmux_stat_job job;
	struct pmux_cpus dmcs;		/* of --dmc */
	const char *telemetry, *output;
	const char *csv_pattern;	/* of --output-csv, as typed */
	char *csv_path;
	bool timeline, json, perf_json, metric_only, has_gap, help;
};

/* Start from a zeroed struct, and free it whether or not this succeeds. */
int pmux_stat_options_parse(struct pmux_stat_options *options, int argc, char **argv);
void pmux_stat_options_free(struct pmux_stat_options *options);

#endif
