// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "stat/perf_rows.h"
#include "stat/print_json.h"
#include "stat/topdown.h"
#include "util/alloc.h"

/* In all of these, NULL leaves a key out. */
static json_t *real_if(bool present, double value)
{
	return present && isfinite(value) ? json_real(value) : NULL;
}

static json_t *ratios_json(const struct pmux_stat_plan *plan, const struct pmux_stat_row *row,
			   const struct pmux_scope *scope, u64 elapsed)
{
	struct pmux_ratio ratios[PMUX_MAX_RATIOS];
	size_t count = pmux_row_ratios(plan, row, scope->values, elapsed, ratios);
	json_t *array = count ? json_array() : NULL;

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_pack("{s:f, s:s}", "value", ratios[i].value,
						       "unit", ratios[i].unit));
	return array;
}

static json_t *count_json(const struct pmux_value *value)
{
	if (!pmux_value_exists(value))
		return NULL;
	return value->factor ? real_if(true, pmux_value_amount(value)) : pmux_json_count(value->count);
}

/* The clocks are in nanoseconds here. */
static json_t *unit_json(const struct pmux_counter *counter)
{
	const char *unit = pmux_event_is_clock(&counter->event) ? "ns" : pmux_count_unit(counter);

	return *unit ? pmux_json_text(unit) : NULL;
}

static void mark_uncore(json_t *object, const char *pmu)
{
	json_object_set_new(object, "covers", json_string("machine"));
	json_object_set_new(object, "pmu", pmux_json_text(pmu));
}

static void add_uncore_keys(json_t *object, const struct pmux_counter *counter)
{
	const struct pmux_uncore_count *count = &counter->uncore;

	mark_uncore(object, count->pmu);
	json_object_set_new(object, "scale", real_if(count->measure.scale, count->measure.scale));
	if (count->nr_parts)
		json_object_set_new(object, "sum_of", json_array());
	for (size_t back = count->nr_parts; back; back--)
		json_array_append_new(json_object_get(object, "sum_of"),
				      pmux_json_text((counter - back)->event.name));
}

static json_t *event_json(const struct pmux_stat_plan *plan, const struct pmux_result *result,
			  const struct pmux_scope *scope, const struct pmux_stat_row *row)
{
	const struct pmux_counter *counter = &plan->counters[row->counter];
	const struct pmux_event *event = &counter->event;
	const struct pmux_value *value = &scope->values[row->counter];
	bool exists = pmux_value_exists(value);
	char *caveat = NULL;
	json_t *object;

	if (scope == pmux_result_total(result))
		caveat = pmux_count_caveat(plan, row->counter, value);
	object = json_pack("{s:o, s:o*, s:s, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:s*}",
			   "name", pmux_json_text(row->name),
			   "count", count_json(value),
			   "status", pmux_count_status_name(value->status),
			   "unit", unit_json(counter),
			   "code", event->kind == PMUX_EVENT_PMU ? pmux_json_address(event->code) :
								   NULL,
			   "raw_count", exists ? pmux_json_count(value->raw) : NULL,
			   "running_percent", real_if(exists, pmux_value_share(value)),
			   "spread_percent", real_if(exists && result->runs > 1, value->spread),
			   "figures", ratios_json(plan, row, scope, result->elapsed),
			   "note", caveat);
	if (pmux_counter_is_uncore(counter))
		add_uncore_keys(object, counter);
	free(caveat);
	return object;
}

static json_t *metric_json(const char *name, const char *unit, const struct pmux_metric *metric,
			   const struct pmux_scope *scope, struct pmux_metric_value value)
{
	json_t *object;

	if (!pmux_scope_has_metric(scope, metric))
		return NULL;
	object = json_pack("{s:o, s:o*, s:o*, s:s, s:o, s:o*}",
			   "name", pmux_json_text(name),
			   "value", real_if(true, value.value),
			   "spread_percent", metric ? real_if(true, pmux_metric_spread(metric, scope)) :
						      NULL,
			   "status", pmux_count_status_name(value.status),
			   "unit", pmux_json_text(unit),
			   "topdown_level", metric &&
			   metric->level ? json_integer(metric->level) : NULL);
	if (metric && metric->is_uncore)
		mark_uncore(object, metric->pmu);
	return object;
}

static json_t *metrics_json(const struct pmux_stat_printer *printer, const struct pmux_scope *scope)
{
	const struct pmux_metric_columns *columns = printer->columns;
	json_t *array = json_array();

	for (size_t i = 0; columns && i < columns->nr_columns; i++) {
		const struct pmux_metric_column *column = &columns->list[i];

		json_array_append_new(array, metric_json(column->name, column->unit, column->metric,
							 scope,
							 pmux_metric_column_value(columns, i,
										  scope)));
	}
	for (size_t i = 0; !columns && i < printer->plan->nr_metrics; i++) {
		const struct pmux_metric *metric = &printer->plan->metrics[i];

		json_array_append_new(array, metric_json(metric->name, metric->info->unit, metric,
							 scope,
							 pmux_metric_value(metric, scope->values)));
	}
	return array;
}

static json_t *verdict_json(const struct pmux_metric *worst)
{
	char name[PMUX_MAX_NAME + 1];
	json_t *next;

	if (!worst)
		return NULL;
	next = json_array();
	for (const char *list = worst->info->next; pmux_list_next(&list, name);)
		json_array_append_new(next, pmux_json_text(name));
	return json_pack("{s:o, s:o}", "largest", pmux_json_text(worst->name), "next", next);
}

json_t *pmux_stat_scope_json(const struct pmux_stat_printer *printer,
			     const struct pmux_result *result, const struct pmux_scope *scope)
{
	const struct armpmu_x_thread *thread = &scope->thread;
	const struct pmux_stat_plan *plan = printer->plan;
	char *comm = pmux_strndup(thread->comm, sizeof(thread->comm));
	char *core = scope->nr_cpus ? pmux_scope_label(scope) : NULL;
	json_t *events = json_array(), *object;

	for (size_t i = 0; !printer->columns && i < plan->nr_rows; i++)
		if (pmux_scope_has(plan, scope, plan->rows[i].counter))
			json_array_append_new(events,
					      event_json(plan, result, scope, &plan->rows[i]));
	object = json_pack("{s:o*, s:s*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o, s:o, s:o*}",
			   "cpu", scope->cpu < 0 || core ? NULL : json_integer(scope->cpu),
			   "core", core,
			   "nr_cpus", core ? json_integer(scope->nr_cpus) : NULL,
			   "pid", thread->tid ? json_integer(thread->pid) : NULL,
			   "tid", thread->tid ? json_integer(thread->tid) : NULL,
			   "comm", thread->tid ? pmux_json_text(comm) : NULL,
			   "cgroup", pmux_json_text(scope->cgroup),
			   "events", events, "metrics", metrics_json(printer, scope),
			   "topdown", verdict_json(pmux_topdown_worst(plan, scope->values)));
	free(core);
	free(comm);
	return object;
}

/* "cpus", "cores", "threads" or "cgroups". */
static void add_parts(json_t *root, const struct pmux_stat_printer *printer,
		      const struct pmux_result *result)
{
	char *key = pmux_format("%ss", pmux_breakdown_name(result->by));
	json_t *parts = json_array();

	for (size_t i = 0; i + 1 < result->nr_scopes; i++)
		json_array_append_new(parts,
				      pmux_stat_scope_json(printer, result, &result->scopes[i]));
	json_object_set_new(root, key, parts);
	free(key);
}

static void print_line(json_t *root, FILE *out)
{
	json_dumpf(root, out, JSON_REAL_PRECISION(12));
	fputc('\n', out);
	json_decref(root);
}

void pmux_stat_print_json(const struct pmux_stat_printer *printer,
			  const struct pmux_result *result)
{
	json_t *root = pmux_stat_scope_json(printer, result, pmux_result_total(result));

	if (result->nr_scopes > 1)
		add_parts(root, printer, result);
	json_object_set_new(root, "time", real_if(printer->timed, pmux_seconds(result->time)));
	json_object_set_new(root, "elapsed", json_real(pmux_seconds(result->elapsed)));
	json_object_set_new(root, "runs", result->runs ? pmux_json_count(result->runs) : NULL);
	json_object_set_new(root, "elapsed_spread_percent",
			    real_if(result->runs > 1, result->elapsed_spread));
	if (printer->timed)
		print_line(root, printer->out);
	else
		pmux_json_print(root, printer->out);
}

/* The rest is -j: an object a line, with the keys of "perf stat -j". Some numbers are strings. */
static json_t *start_object(const struct pmux_stat_printer *printer,
			    const struct pmux_result *result, const struct pmux_scope *scope)
{
	json_t *object = json_object();
	char *label = pmux_scope_label(scope);

	if (printer->timed)
		json_object_set_new(object, "interval", json_real(pmux_seconds(result->time)));
	if (result->by == PMUX_PER_CPU && scope->cpu >= 0)
		json_object_set_new(object, "cpu", json_sprintf("%d", scope->cpu));
	else if (result->by)
		json_object_set_new(object, pmux_breakdown_name(result->by), pmux_json_text(label));
	/* Older versions of perf have the first name, and newer ones the second. */
	if (result->by == PMUX_PER_CORE) {
		json_object_set_new(object, "aggregate-number", json_integer(scope->nr_cpus));
		json_object_set_new(object, "counters", json_integer(scope->nr_cpus));
	}
	free(label);
	return object;
}

static void end_object(json_t *object, enum pmux_count_status status, FILE *out)
{
	json_object_set_new(object, "status", json_string(pmux_count_status_name(status)));
	print_line(object, out);
}

static json_t *real_text(double value)
{
	return isfinite(value) ? json_sprintf("%f", value) : NULL;
}

static json_t *count_text(const struct pmux_perf_row *row)
{
	if (!pmux_value_exists(row->value))
		return json_sprintf("<%s>", pmux_count_status_name(row->status));
	return real_text(pmux_count_real(row->counter, row->value)) ?:
	       json_sprintf("%" PRIu64 ".000000", row->value->count);
}

static void add_count(json_t *object, const struct pmux_perf_row *row, bool is_mean)
{
	json_object_update_new(object, json_pack("{s:o, s:o, s:o, s:o*, s:o, s:f}",
		"counter-value", count_text(row),
		"unit", pmux_json_text(pmux_count_unit(row->counter)),
		"event", pmux_json_text(row->name),
		"variance", is_mean ? json_real(row->value->spread) : NULL,
		"event-runtime", pmux_json_count(row->value->running),
		"pcnt-running", pmux_value_share(row->value)));
}

static void print_rows(const struct pmux_stat_printer *printer, const struct pmux_result *result)
{
	struct pmux_perf_rows rows = pmux_perf_rows(printer->plan, result);

	pmux_array_for_each(row, rows.list, rows.nr_rows) {
		json_t *object = start_object(printer, result, row->scope);

		if (row->value)
			add_count(object, row, result->runs > 1);
		json_object_set_new(object, "metric-value", real_text(row->metric));
		if (*row->metric_unit)
			json_object_set_new(object, "metric-unit",
					    pmux_json_text(row->metric_unit));
		end_object(object, row->status, printer->out);
	}
	free(rows.list);
}

static void print_columns(const struct pmux_stat_printer *printer, const struct pmux_result *result)
{
	const struct pmux_metric_columns *columns = printer->columns;

	pmux_array_for_each(scope, result->scopes, pmux_metric_columns_nr_rows(columns, result)) {
		json_t *object = start_object(printer, result, scope);

		for (size_t i = 0; i < columns->nr_columns; i++)
			json_object_set_new(object, columns->list[i].name,
					    real_text(pmux_metric_column_value(columns, i,
									       scope).value));
		end_object(object, pmux_scope_trust(printer->plan, scope).status, printer->out);
	}
}

void pmux_stat_print_perf_json(const struct pmux_stat_printer *printer,
			       const struct pmux_result *result)
{
	if (printer->columns)
		print_columns(printer, result);
	else
		print_rows(printer, result);
}
