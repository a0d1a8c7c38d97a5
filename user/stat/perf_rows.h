/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows that "perf stat" gives a script, in its order. Both -x and -j print them. */
#ifndef PMUX_STAT_PERF_ROWS_H
#define PMUX_STAT_PERF_ROWS_H

#include "stat/metrics.h"

struct pmux_perf_row {
	const struct pmux_scope *scope;
	/* These three are NULL in a row that holds only a metric, or an event's second ratio. */
	const char *name;
	const struct pmux_counter *counter;
	const struct pmux_value *value;
	double metric;			/* a ratio or a metric; NaN if there is none */
	const char *metric_unit;	/* or the metric's name */
	enum pmux_count_status status;
};

/* Starts zeroed; free() the list. */
struct pmux_perf_rows {
	struct pmux_perf_row *list;
	size_t nr_rows;
};

/* The rows of one name add up to its total. An uncore PMU's instances have names of their own. */
struct pmux_perf_rows pmux_perf_rows(const struct pmux_stat_plan *plan,
				     const struct pmux_result *result);

#endif
