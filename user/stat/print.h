/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing a result of counting: the choice of a format, and what the formats share. */
#ifndef PMUX_STAT_PRINT_H
#define PMUX_STAT_PRINT_H

#include "output/table.h"
#include "stat/columns.h"

struct pmux_target;

enum pmux_stat_format {
	PMUX_STAT_TEXT,
	PMUX_STAT_CSV,	/* -x: a line an event, in perf's order of fields */
	PMUX_STAT_TIMELINE,	/* -t: a line an interval */
	PMUX_STAT_JSON,
	PMUX_STAT_PERF_JSON,	/* -j: a line an event, with perf's keys */
};

struct pmux_stat_printer {
	const struct pmux_stat_plan *plan;
	const struct pmux_target *target;	/* for advice, as is the next; both may be NULL */
	const char *telemetry;
	const struct pmux_metric_columns *columns;	/* all that --metric-only prints, or NULL */
	enum pmux_stat_format format;
	const char *separator;	/* of fields and of the timeline */
	bool timed;		/* results come one after another, each with its time */
	bool started;
	const char *path;	/* of a file to open as @out, or NULL */
	FILE *out;
};

/* Print and flush. */
void pmux_stat_print(struct pmux_stat_printer *printer, const struct pmux_result *result);
/* Say on standard error why any total may mislead. */
void pmux_stat_print_caveats(const struct pmux_stat_plan *plan, const struct pmux_result *result);

/* The unit that perf prints beside a count: "msec", "ns", the one in sysfs, or "". */
const char *pmux_count_unit(const struct pmux_counter *counter);
/* The count in that unit, if it is then no whole number. Otherwise NaN. */
double pmux_count_real(const struct pmux_counter *counter, const struct pmux_value *value);
/* "CPU3", "S0-D0-C3", "name-1234" or "total", as a new string. */
char *pmux_scope_label(const struct pmux_scope *scope);

static inline double pmux_seconds(u64 nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_SEC;
}

#endif
