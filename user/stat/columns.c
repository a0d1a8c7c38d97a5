// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat/columns.h"
#include "util/alloc.h"

#define PERCENT		"% "
#define PART_OF		"of all "

/* Only "CPUs utilized" rests on the elapsed time, and it is no column. */
#define ANY_ELAPSED	1

static bool has_column(const struct pmux_metric_columns *columns, const char *name)
{
	pmux_array_for_each(column, columns->list, columns->nr_columns)
		if (!strcmp(column->name, name))
			return true;
	return false;
}

/* perf's name for the column, such as "insn per cycle" or "branch-misses of all branches". */
static void add_ratio(struct pmux_metric_columns *columns, const struct pmux_stat_row *row,
		      const char *unit)
{
	const char *title = strncmp(unit, PERCENT, strlen(PERCENT)) ? unit : unit + strlen(PERCENT);
	bool needs_event = !strncmp(title, PART_OF, strlen(PART_OF)) || has_column(columns, title);
	char *name = needs_event ? pmux_format("%s %s", row->name, title) : pmux_strdup(title);

	if (has_column(columns, name))
		free(name);
	else
		*pmux_array_push(columns->list, columns->nr_columns) =
			(struct pmux_metric_column){ .name = name, .unit = unit, .row = row };
}

/* Dummy counts of 1 show which ratios a run can have. As in perf, rates are left out. */
static void add_ratios(struct pmux_metric_columns *columns)
{
	const struct pmux_stat_plan *plan = columns->plan;
	struct pmux_value *ones = pmux_calloc(plan->nr_counters, sizeof(*ones));

	for (size_t i = 0; i < plan->nr_counters; i++)
		ones[i] = (struct pmux_value){
			.status = pmux_counter_on_pmu(&plan->counters[i]) ? PMUX_COUNTED :
									    PMUX_NOT_SUPPORTED,
			.count = 1,
			.enabled = 1,
		};
	pmux_array_for_each(row, plan->rows, plan->nr_typed_rows) {
		struct pmux_ratio ratios[PMUX_MAX_RATIOS];
		size_t count = pmux_row_ratios(plan, row, ones, ANY_ELAPSED, ratios);

		for (size_t i = 0; i < count; i++)
			if (!strstr(ratios[i].unit, "/sec"))
				add_ratio(columns, row, ratios[i].unit);
	}
	free(ones);
}

struct pmux_metric_columns pmux_metric_columns(const struct pmux_stat_plan *plan)
{
	struct pmux_metric_columns columns = { .plan = plan };

	add_ratios(&columns);
	pmux_array_for_each(metric, plan->metrics, plan->nr_metrics)
		*pmux_array_push(columns.list, columns.nr_columns) = (struct pmux_metric_column){
			.name = pmux_strdup(metric->name),
			.unit = metric->info->unit,
			.metric = metric,
		};
	return columns;
}

void pmux_metric_columns_free(struct pmux_metric_columns *columns)
{
	pmux_array_for_each(column, columns->list, columns->nr_columns)
		free(column->name);
	free(columns->list);
}

struct pmux_metric_value pmux_metric_column_value(const struct pmux_metric_columns *columns,
						  size_t index, const struct pmux_scope *scope)
{
	const struct pmux_metric_column *column = &columns->list[index];
	struct pmux_ratio ratios[PMUX_MAX_RATIOS];
	const struct pmux_value *value;
	size_t count;

	if (column->metric)
		return pmux_metric_value(column->metric, scope->values);
	value = &scope->values[column->row->counter];
	count = pmux_row_ratios(columns->plan, column->row, scope->values, ANY_ELAPSED, ratios);
	for (size_t i = 0; i < count; i++)
		if (!strcmp(ratios[i].unit, column->unit))
			return (struct pmux_metric_value){
				ratios[i].value, pmux_value_share(value), value->status
			};
	return (struct pmux_metric_value){ .value = NAN, .status = PMUX_NOT_COUNTED };
}

size_t pmux_metric_columns_nr_rows(const struct pmux_metric_columns *columns,
				   const struct pmux_result *result)
{
	pmux_array_for_each(column, columns->list, columns->nr_columns)
		if (column->metric && column->metric->is_uncore)
			return result->nr_scopes;
	return pmux_result_nr_parts(result);
}
