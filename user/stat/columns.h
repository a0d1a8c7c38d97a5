/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of --metric-only: the ratios beside the typed events, and then the metrics. */
#ifndef PMUX_STAT_COLUMNS_H
#define PMUX_STAT_COLUMNS_H

#include "stat/metrics.h"

struct pmux_metric_column {
	char *name;				/* no two columns have the same */
	const char *unit;
	const struct pmux_metric *metric;	/* or NULL, for a ratio of @row */
	const struct pmux_stat_row *row;
};

struct pmux_metric_columns {
	const struct pmux_stat_plan *plan;
	struct pmux_metric_column *list;
	size_t nr_columns;
};

/* They depend on the plan alone, so every interval, CPU and thread has the same. */
struct pmux_metric_columns pmux_metric_columns(const struct pmux_stat_plan *plan);
void pmux_metric_columns_free(struct pmux_metric_columns *columns);
struct pmux_metric_value pmux_metric_column_value(const struct pmux_metric_columns *columns,
						  size_t index, const struct pmux_scope *scope);
/* How many of the first scopes get a row for a script. The uncore's metrics need the total's. */
size_t pmux_metric_columns_nr_rows(const struct pmux_metric_columns *columns,
				   const struct pmux_result *result);

#endif
