// SPDX-License-Identifier: GPL-2.0-only
/* -j: an object a line, with the keys of "perf stat -j". perf writes some numbers as strings. */
#include <math.h>
#include <stdlib.h>

#include "stat/perf_rows.h"
#include "stat/print.h"
#include "util/alloc.h"

static json_t *start_object(const struct pmux_stat_printer *printer,
			    const struct pmux_result *result, const struct pmux_scope *scope)
{
	json_t *object = json_object();
	char *label = pmux_scope_label(scope);

	if (printer->timed)
		json_object_set_new(object, "interval", json_real(pmux_seconds(result->time)));
	if (result->by == PMUX_PER_CPU)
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
	pmux_stat_print_json_line(object, out);
}

static json_t *real_text(double value)
{
	return isfinite(value) ? json_sprintf("%f", value) : NULL;
}

static json_t *count_text(const struct pmux_perf_row *row)
{
	if (!pmux_value_exists(row->value))
		return json_sprintf("<%s>", pmux_count_status_name(row->status));
	if (pmux_event_is_clock(row->event))
		return real_text((double)row->value->count / NSEC_PER_MSEC);
	return json_sprintf("%" PRIu64 ".000000", row->value->count);
}

static void add_count(json_t *object, const struct pmux_perf_row *row, bool is_mean)
{
	json_object_update_new(object, json_pack("{s:o, s:s, s:o, s:o*, s:o, s:f}",
		"counter-value", count_text(row),
		"unit", pmux_count_unit(row->event),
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

	pmux_array_for_each(scope, result->scopes, pmux_result_nr_parts(result)) {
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
