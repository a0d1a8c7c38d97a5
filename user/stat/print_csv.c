// SPDX-License-Identifier: GPL-2.0-only
/* Counts as separated fields: perf's -x lines, and the timeline. */
#include <math.h>
#include <stdlib.h>

#include "output/csv.h"
#include "stat/perf_rows.h"
#include "stat/print_csv.h"
#include "util/alloc.h"

struct csv_line {
	const struct pmux_stat_printer *printer;
	const struct pmux_result *result;
	const struct pmux_scope *scope;
	struct pmux_buffer text;
	struct pmux_csv csv;		/* writes to @text */
};

static void init_line(struct csv_line *line, const struct pmux_stat_printer *printer,
		      const struct pmux_result *result)
{
	*line = (struct csv_line){
		.printer = printer,
		.result = result,
		.csv = { .out = &line->text, .separator = printer->separator },
	};
}

static void add_count(struct csv_line *line, u64 count)
{
	pmux_buffer_decimal(pmux_csv_field(&line->csv), count);
}

static void add_real(struct csv_line *line, double value, unsigned int decimals)
{
	struct pmux_buffer *field = pmux_csv_field(&line->csv);

	if (isfinite(value))
		pmux_buffer_real(field, value, decimals);
}

static void add_label(struct csv_line *line)
{
	char *label;

	if (!line->result->by)
		return;
	label = pmux_scope_label(line->scope);
	pmux_csv_text(&line->csv, label);
	free(label);
}

static void end_line(struct csv_line *line)
{
	pmux_csv_end_row(&line->csv);
	pmux_buffer_flush(&line->text, line->printer->out);
}

static void start_fields(struct csv_line *line, const struct pmux_scope *scope)
{
	line->scope = scope;
	if (line->printer->timed)
		add_real(line, pmux_seconds(line->result->time), 9);
	add_label(line);
	if (scope->nr_cpus)
		add_count(line, scope->nr_cpus);
}

static void add_event(struct csv_line *line, const struct pmux_perf_row *row)
{
	const struct pmux_value *value = row->value;
	double real = pmux_count_real(row->counter, value);

	if (value->status == PMUX_NOT_SUPPORTED)
		pmux_csv_text(&line->csv, "<not supported>");
	else if (value->status == PMUX_NOT_COUNTED)
		pmux_csv_text(&line->csv, "<not counted>");
	else if (!isnan(real))
		add_real(line, real, 6);
	else
		add_count(line, value->count);
	pmux_csv_text(&line->csv, pmux_count_unit(row->counter));
	pmux_csv_text(&line->csv, row->name);
	if (line->result->runs > 1) {
		add_real(line, value->spread, 2);
		pmux_buffer_putc(&line->text, '%');
	}
	add_count(line, value->running);
	add_real(line, pmux_value_share(value), 2);
}

static void print_rows(struct csv_line *line)
{
	struct pmux_perf_rows rows = pmux_perf_rows(line->printer->plan, line->result);

	pmux_array_for_each(row, rows.list, rows.nr_rows) {
		start_fields(line, row->scope);
		if (row->value)
			add_event(line, row);
		else
			for (int i = 0; i < 5 + (line->result->runs > 1); i++)
				pmux_csv_field(&line->csv);
		add_real(line, row->metric, 6);
		pmux_csv_text(&line->csv, row->metric_unit);
		pmux_csv_text(&line->csv, pmux_count_status_name(row->status));
		end_line(line);
	}
	free(rows.list);
}

static void print_columns_header(struct csv_line *line)
{
	const struct pmux_metric_columns *columns = line->printer->columns;
	enum pmux_breakdown by = line->result->by;

	if (line->printer->timed)
		pmux_csv_text(&line->csv, "time");
	if (by)
		pmux_csv_text(&line->csv,
			      by == PMUX_PER_THREAD ? "comm-pid" : pmux_breakdown_name(by));
	if (by == PMUX_PER_CORE)
		pmux_csv_text(&line->csv, "cpus");
	pmux_array_for_each(column, columns->list, columns->nr_columns)
		pmux_csv_text(&line->csv, column->name);
	pmux_csv_text(&line->csv, "status");
	end_line(line);
}

static void print_columns(struct csv_line *line)
{
	const struct pmux_metric_columns *columns = line->printer->columns;

	if (!line->printer->started)
		print_columns_header(line);
	pmux_array_for_each(scope, line->result->scopes,
			    pmux_metric_columns_nr_rows(columns, line->result)) {
		struct pmux_metric_value trust = pmux_scope_trust(columns->plan, scope);

		start_fields(line, scope);
		for (size_t i = 0; i < columns->nr_columns; i++)
			add_real(line, pmux_metric_column_value(columns, i, scope).value, 6);
		pmux_csv_text(&line->csv, pmux_count_status_name(trust.status));
		end_line(line);
	}
}

void pmux_stat_print_csv(const struct pmux_stat_printer *printer,
			 const struct pmux_result *result)
{
	struct csv_line line;

	init_line(&line, printer, result);
	if (printer->columns)
		print_columns(&line);
	else
		print_rows(&line);
	free(line.text.data);
}

static void print_timeline_header(struct csv_line *line)
{
	const struct pmux_stat_plan *plan = line->printer->plan;

	pmux_csv_text(&line->csv, "time");
	pmux_csv_text(&line->csv, "duration");
	if (line->result->by)
		pmux_csv_text(&line->csv, pmux_breakdown_name(line->result->by));
	for (size_t i = 0; i < plan->nr_rows; i++)
		pmux_csv_text(&line->csv, plan->rows[i].name);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		pmux_csv_text(&line->csv, plan->metrics[i].name);
	pmux_csv_text(&line->csv, "status");
	pmux_csv_text(&line->csv, "running_percent");
	end_line(line);
}

static void print_interval(struct csv_line *line)
{
	const struct pmux_stat_plan *plan = line->printer->plan;
	const struct pmux_value *values = line->scope->values;
	struct pmux_metric_value trust = pmux_scope_trust(plan, line->scope);
	const struct pmux_result *result = line->result;

	add_real(line, pmux_seconds(line->printer->timed ? result->time : result->elapsed), 6);
	add_real(line, pmux_seconds(result->elapsed), 6);
	add_label(line);
	pmux_array_for_each(row, plan->rows, plan->nr_rows) {
		const struct pmux_value *value = &values[row->counter];

		if (!pmux_value_exists(value))
			pmux_csv_field(&line->csv);
		else if (value->factor)
			add_real(line, pmux_value_amount(value), 6);
		else
			add_count(line, value->count);
	}
	for (size_t i = 0; i < plan->nr_metrics; i++)
		add_real(line, pmux_metric_value(&plan->metrics[i], values).value, 6);
	pmux_csv_text(&line->csv, pmux_count_status_name(trust.status));
	add_real(line, trust.share, 2);
	end_line(line);
}

void pmux_stat_print_timeline(const struct pmux_stat_printer *printer,
			      const struct pmux_result *result)
{
	struct csv_line line;

	init_line(&line, printer, result);
	if (!printer->started)
		print_timeline_header(&line);
	pmux_array_for_each(scope, result->scopes, result->nr_scopes) {
		line.scope = scope;
		print_interval(&line);
	}
	free(line.text.data);
}
