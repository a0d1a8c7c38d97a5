// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "stat/perf_rows.h"
#include "util/alloc.h"

struct builder {
	const struct pmux_stat_plan *plan;
	const struct pmux_result *result;
	struct pmux_perf_rows rows;
};

static struct pmux_perf_row *add_row(struct builder *builder, const struct pmux_scope *scope,
				     double metric, const char *unit, enum pmux_count_status status)
{
	struct pmux_perf_row *row = pmux_array_push(builder->rows.list, builder->rows.nr_rows);

	*row = (struct pmux_perf_row){
		.scope = scope, .metric = metric, .metric_unit = unit, .status = status,
	};
	return row;
}

static void add_event(struct builder *builder, const struct pmux_scope *scope,
		      const struct pmux_stat_row *shown)
{
	const struct pmux_value *value = &scope->values[shown->counter];
	struct pmux_ratio ratios[PMUX_MAX_RATIOS];
	size_t count = pmux_row_ratios(builder->plan, shown, scope->values,
				       builder->result->elapsed, ratios);
	struct pmux_perf_row *row = add_row(builder, scope, count ? ratios->value : NAN,
					    count ? ratios->unit : "", value->status);

	row->name = shown->name;
	row->counter = &builder->plan->counters[shown->counter];
	row->value = value;
	for (size_t i = 1; i < count; i++)
		add_row(builder, scope, ratios[i].value, ratios[i].unit, value->status);
}

/* A count that cannot be divided among the parts has one row, in the place of the first part's. */
static void add_count(struct builder *builder, const struct pmux_scope *scope,
		      const struct pmux_stat_row *shown)
{
	const struct pmux_stat_plan *plan = builder->plan;
	bool first = scope == builder->result->scopes;

	if (!pmux_scope_has(plan, scope, shown->counter)) {
		if (first)
			add_event(builder, pmux_result_total(builder->result), shown);
	} else if (first || !pmux_event_is_duration(&plan->counters[shown->counter].event)) {
		add_event(builder, scope, shown);
	}
}

static void add_metric(struct builder *builder, const struct pmux_scope *scope,
		       const struct pmux_metric *metric)
{
	struct pmux_metric_value value;

	if (!pmux_scope_has_metric(scope, metric)) {
		if (scope != builder->result->scopes)
			return;
		scope = pmux_result_total(builder->result);
	}
	value = pmux_metric_value(metric, scope->values);
	add_row(builder, scope, value.value, metric->name, value.status);
}

/* Item @index is one of the plan's rows or, after those, one of its metrics. */
static void add_item(struct builder *builder, const struct pmux_scope *scope, size_t index)
{
	const struct pmux_stat_plan *plan = builder->plan;

	if (index < plan->nr_rows)
		add_count(builder, scope, &plan->rows[index]);
	else
		add_metric(builder, scope, &plan->metrics[index - plan->nr_rows]);
}

/* perf goes core by core with --per-core, and otherwise event by event. */
struct pmux_perf_rows pmux_perf_rows(const struct pmux_stat_plan *plan,
				     const struct pmux_result *result)
{
	size_t nr_items = plan->nr_rows + plan->nr_metrics, nr_parts = pmux_result_nr_parts(result);
	struct builder builder = { .plan = plan, .result = result };

	for (size_t i = 0; i < nr_items * nr_parts; i++) {
		if (result->by == PMUX_PER_CORE)
			add_item(&builder, &result->scopes[i / nr_items], i % nr_items);
		else
			add_item(&builder, &result->scopes[i % nr_parts], i / nr_parts);
	}
	return builder.rows;
}
