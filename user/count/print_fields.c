// SPDX-License-Identifier: GPL-2.0-only
/* Counts as separated fields: perf's -x lines, and the timeline. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "count/print.h"
#include "util/alloc.h"

struct line {
	const struct pmux_count_printer *printer;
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

	if (line->result->nr_scopes == 1)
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

static void start_fields(struct line *line)
{
	if (line->printer->timed)
		add_real(line, pmux_seconds(line->result->time), 9);
	add_label(line);
}

/* A line that holds only a figure or a metric. */
static void print_figure(struct line *line, double value, const char *name,
			 enum pmux_count_status status)
{
	start_fields(line);
	for (int i = 0; i < 5 + (line->result->runs > 1); i++)
		add_blank(line);
	add_real(line, value, 6);
	add_text(line, name);
	add_text(line, pmux_count_status_name(status));
	end_line(line);
}

static void print_row(struct line *line, const struct pmux_count_row *row)
{
	const struct pmux_count_plan *plan = line->printer->plan;
	const struct pmux_value *values = line->scope->values, *value = &values[row->counter];
	bool clock = pmux_event_is_clock(&plan->counters[row->counter].event);
	struct pmux_figure figures[PMUX_MAX_FIGURES];
	size_t count = pmux_row_figures(plan, row, values, line->result->elapsed, figures);

	start_fields(line);
	if (value->status == PMUX_NOT_SUPPORTED)
		add_text(line, "<not supported>");
	else if (value->status == PMUX_NOT_COUNTED)
		add_text(line, "<not counted>");
	else if (clock)
		add_real(line, (double)value->count / NSEC_PER_MSEC, 6);
	else
		add_count(line, value->count);
	add_text(line, clock ? "msec" : "");
	add_text(line, row->name);
	if (line->result->runs > 1) {
		add_real(line, value->spread, 2);
		pmux_buffer_putc(&line->text, '%');
	}
	add_count(line, value->running);
	add_real(line, pmux_value_share(value), 2);
	add_real(line, count ? figures->value : NAN, 6);
	add_text(line, count ? figures->unit : "");
	add_text(line, pmux_count_status_name(value->status));
	end_line(line);
	for (size_t i = 1; i < count; i++)
		print_figure(line, figures[i].value, figures[i].unit, value->status);
}

void pmux_count_print_fields(const struct pmux_count_printer *printer,
			     const struct pmux_result *result)
{
	struct line line = { .printer = printer, .result = result };
	const struct pmux_count_plan *plan = printer->plan;

	pmux_array_for_each(scope, result->scopes, result->nr_scopes) {
		line.scope = scope;
		for (size_t i = 0; i < plan->nr_rows; i++)
			if (pmux_scope_has(plan, line.scope, plan->rows[i].counter))
				print_row(&line, &plan->rows[i]);
		for (size_t i = 0; i < plan->nr_metrics; i++) {
			const struct pmux_metric *metric = &plan->metrics[i];
			struct pmux_metric_value got = pmux_metric_value(metric, line.scope->values);

			print_figure(&line, got.value, metric->name, got.status);
		}
	}
	free(line.text.data);
}

static void print_timeline_header(struct line *line)
{
	const struct pmux_count_plan *plan = line->printer->plan;

	add_text(line, "time");
	add_text(line, "duration");
	if (line->result->nr_scopes > 1)
		add_text(line, line->result->scopes->thread.tid ? "thread" : "cpu");
	for (size_t i = 0; i < plan->nr_rows; i++)
		add_text(line, plan->rows[i].name);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		add_text(line, plan->metrics[i].name);
	add_text(line, "status");
	add_text(line, "running_percent");
	end_line(line);
}

/* The least trustworthy of the counts that the line rests on. */
static void add_trust(struct line *line)
{
	enum pmux_count_status worst = PMUX_COUNTED;
	double share = NAN;

	for (size_t i = 0; i < line->printer->plan->nr_counters; i++) {
		const struct pmux_value *value = &line->scope->values[i];

		if (pmux_value_exists(value)) {
			worst = MAX(worst, value->status);
			share = fmin(share, pmux_value_share(value));
		}
	}
	add_text(line, pmux_count_status_name(isnan(share) ? PMUX_NOT_COUNTED : worst));
	add_real(line, share, 2);
}

static void print_round(struct line *line)
{
	const struct pmux_count_plan *plan = line->printer->plan;
	const struct pmux_value *values = line->scope->values;

	add_real(line, pmux_seconds(line->result->time), 6);
	add_real(line, pmux_seconds(line->result->elapsed), 6);
	add_label(line);
	for (size_t i = 0; i < plan->nr_rows; i++)
		if (pmux_value_exists(&values[plan->rows[i].counter]))
			add_count(line, values[plan->rows[i].counter].count);
		else
			add_blank(line);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		add_real(line, pmux_metric_value(&plan->metrics[i], values).value, 6);
	add_trust(line);
	end_line(line);
}

void pmux_count_print_timeline(const struct pmux_count_printer *printer,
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
