// SPDX-License-Identifier: GPL-2.0-only
/* Counts as separated fields: perf's -x lines, and the timeline. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat/perf_rows.h"
#include "stat/print_csv.h"
#include "util/alloc.h"

struct line {
	const struct pmux_stat_printer *printer;
	const struct pmux_result *result;
	const struct pmux_scope *scope;
	struct pmux_buffer text;
	size_t fields;
};

static void add_blank(struct line *line)
{
	if (line->fields++)
		pmux_buffer_puts(&line->text, line->printer->separator);
}

static void add_text(struct line *line, const char *text)
{
	struct pmux_buffer field = {};
	bool quote;

	pmux_buffer_csv(&field, text);
	pmux_buffer_putc(&field, '\0');
	quote = *field.data != '"' && strstr(field.data, line->printer->separator);
	add_blank(line);
	pmux_buffer_puts(&line->text, quote ? "\"" : "");
	pmux_buffer_puts(&line->text, field.data);
	pmux_buffer_puts(&line->text, quote ? "\"" : "");
	free(field.data);
}

static void add_count(struct line *line, u64 count)
{
	add_blank(line);
	pmux_buffer_decimal(&line->text, count);
}

static void add_real(struct line *line, double value, unsigned int decimals)
{
	add_blank(line);
	if (isfinite(value))
		pmux_buffer_real(&line->text, value, decimals);
}

static void add_label(struct line *line)
{
	char *label;

	if (!line->result->by)
		return;
	label = pmux_scope_label(line->scope);
	add_text(line, label);
	free(label);
}

static void end_line(struct line *line)
{
	pmux_buffer_putc(&line->text, '\n');
	pmux_buffer_flush(&line->text, line->printer->out);
	line->fields = 0;
}

static void start_fields(struct line *line, const struct pmux_scope *scope)
{
	line->scope = scope;
	if (line->printer->timed)
		add_real(line, pmux_seconds(line->result->time), 9);
	add_label(line);
	if (scope->nr_cpus)
		add_count(line, scope->nr_cpus);
}

static void add_event(struct line *line, const struct pmux_perf_row *row)
{
	const struct pmux_value *value = row->value;

	if (value->status == PMUX_NOT_SUPPORTED)
		add_text(line, "<not supported>");
	else if (value->status == PMUX_NOT_COUNTED)
		add_text(line, "<not counted>");
	else if (pmux_event_is_clock(row->event))
		add_real(line, (double)value->count / NSEC_PER_MSEC, 6);
	else
		add_count(line, value->count);
	add_text(line, pmux_count_unit(row->event));
	add_text(line, row->name);
	if (line->result->runs > 1) {
		add_real(line, value->spread, 2);
		pmux_buffer_putc(&line->text, '%');
	}
	add_count(line, value->running);
	add_real(line, pmux_value_share(value), 2);
}

static void print_rows(struct line *line)
{
	struct pmux_perf_rows rows = pmux_perf_rows(line->printer->plan, line->result);

	pmux_array_for_each(row, rows.list, rows.nr_rows) {
		start_fields(line, row->scope);
		if (row->value)
			add_event(line, row);
		else
			for (int i = 0; i < 5 + (line->result->runs > 1); i++)
				add_blank(line);
		add_real(line, row->metric, 6);
		add_text(line, row->metric_unit);
		add_text(line, pmux_count_status_name(row->status));
		end_line(line);
	}
	free(rows.list);
}

static void print_columns_header(struct line *line)
{
	const struct pmux_metric_columns *columns = line->printer->columns;
	enum pmux_breakdown by = line->result->by;

	if (line->printer->timed)
		add_text(line, "time");
	if (by)
		add_text(line, by == PMUX_PER_THREAD ? "comm-pid" : pmux_breakdown_name(by));
	if (by == PMUX_PER_CORE)
		add_text(line, "cpus");
	pmux_array_for_each(column, columns->list, columns->nr_columns)
		add_text(line, column->name);
	add_text(line, "status");
	end_line(line);
}

static void print_columns(struct line *line)
{
	const struct pmux_metric_columns *columns = line->printer->columns;

	if (!line->printer->started)
		print_columns_header(line);
	pmux_array_for_each(scope, line->result->scopes, pmux_result_nr_parts(line->result)) {
		start_fields(line, scope);
		for (size_t i = 0; i < columns->nr_columns; i++)
			add_real(line, pmux_metric_column_value(columns, i, scope).value, 6);
		add_text(line,
			 pmux_count_status_name(pmux_scope_trust(columns->plan, scope).status));
		end_line(line);
	}
}

void pmux_stat_print_csv(const struct pmux_stat_printer *printer,
			 const struct pmux_result *result)
{
	struct line line = { .printer = printer, .result = result };

	if (printer->columns)
		print_columns(&line);
	else
		print_rows(&line);
	free(line.text.data);
}

static void print_timeline_header(struct line *line)
{
	const struct pmux_stat_plan *plan = line->printer->plan;

	add_text(line, "time");
	add_text(line, "duration");
	if (line->result->by)
		add_text(line, pmux_breakdown_name(line->result->by));
	for (size_t i = 0; i < plan->nr_rows; i++)
		add_text(line, plan->rows[i].name);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		add_text(line, plan->metrics[i].name);
	add_text(line, "status");
	add_text(line, "running_percent");
	end_line(line);
}

static void print_round(struct line *line)
{
	const struct pmux_stat_plan *plan = line->printer->plan;
	const struct pmux_value *values = line->scope->values;
	struct pmux_metric_value trust = pmux_scope_trust(plan, line->scope);
	const struct pmux_result *result = line->result;

	add_real(line, pmux_seconds(line->printer->timed ? result->time : result->elapsed), 6);
	add_real(line, pmux_seconds(result->elapsed), 6);
	add_label(line);
	for (size_t i = 0; i < plan->nr_rows; i++)
		if (pmux_value_exists(&values[plan->rows[i].counter]))
			add_count(line, values[plan->rows[i].counter].count);
		else
			add_blank(line);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		add_real(line, pmux_metric_value(&plan->metrics[i], values).value, 6);
	add_text(line, pmux_count_status_name(trust.status));
	add_real(line, trust.share, 2);
	end_line(line);
}

void pmux_stat_print_timeline(const struct pmux_stat_printer *printer,
			      const struct pmux_result *result)
{
	struct line line = { .printer = printer, .result = result };

	if (!printer->started)
		print_timeline_header(&line);
	pmux_array_for_each(scope, result->scopes, result->nr_scopes) {
		line.scope = scope;
		print_round(&line);
	}
	free(line.text.data);
}
