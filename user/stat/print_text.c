// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat/print_text.h"
#include "stat/topdown.h"
#include "uncore/metrics.h"
#include "util/alloc.h"

/* A metric as large as a bandwidth needs no decimals, and is easier to read with its digits grouped. */
#define GROUPED_FROM 1e6

struct page {
	const struct pmux_stat_printer *printer;
	const struct pmux_result *result;
	const struct pmux_scope *scope;
	struct pmux_table table;
};

/* Three columns say when and where, in the runs that need them. */
static void start_table(struct page *page, unsigned int columns)
{
	page->table = (struct pmux_table){ .no_header = true, .indent = 2 };
	for (unsigned int i = 0; i < 3 + columns; i++)
		pmux_table_column(&page->table, NULL, "");
}

static void start_row(struct page *page)
{
	char *label = page->result->by ? pmux_scope_label(page->scope) : NULL;

	pmux_table_real(&page->table,
			page->printer->timed ? pmux_seconds(page->result->time) : NAN, 6);
	pmux_table_text(&page->table, label);
	if (page->scope->nr_cpus)
		pmux_table_id(&page->table, page->scope->nr_cpus);
	else
		pmux_table_absent(&page->table);
	free(label);
}

static void end_table(struct page *page)
{
	if (pmux_table_rows(&page->table)) {
		fputc('\n', page->printer->out);
		pmux_table_print(&page->table, page->printer->out);
	}
	pmux_table_free(&page->table);
}

static void status_cell(struct pmux_table *table, enum pmux_count_status status)
{
	pmux_table_textf(table, "<%s>", pmux_count_status_name(status));
	pmux_table_colour(table, PMUX_DIM);
}

void pmux_trust_cell(struct pmux_table *table, enum pmux_count_status status, double share)
{
	if (status == PMUX_SCALED)
		pmux_table_textf(table, "(scaled from %.2f%%)", fmin(share, 99.99));
	else
		pmux_table_text(table, status == PMUX_DISTURBED ? "(disturbed)" : NULL);
	pmux_table_colour(table, status == PMUX_DISTURBED ? PMUX_RED : PMUX_DIM);
}

void pmux_spread_cell(struct pmux_table *table, double percent)
{
	if (isfinite(percent))
		pmux_table_textf(table, "+- %.2f%%", percent);
	else
		pmux_table_absent(table);
}

void pmux_metric_cell(struct pmux_table *table, const struct pmux_metric_value *value,
		      unsigned int decimals)
{
	if (value->status >= PMUX_NOT_COUNTED)
		status_cell(table, value->status);
	else if (isnan(value->value))
		pmux_table_text(table, "<divides by 0>");
	else if (value->value >= GROUPED_FROM && value->value < 0x1p63)
		pmux_table_count(table, (u64)llround(value->value));
	else
		pmux_table_real(table, value->value, decimals);
}

static void ratio_cells(struct pmux_table *table, const struct pmux_ratio *ratio)
{
	pmux_table_real(table, ratio ? ratio->value : NAN, 3);
	pmux_table_colour(table, ratio ? ratio->colour : PMUX_PLAIN);
	pmux_table_text(table, ratio ? ratio->unit : NULL);
}

static void add_count(struct page *page, const struct pmux_stat_row *row)
{
	const struct pmux_stat_plan *plan = page->printer->plan;
	const struct pmux_value *value = &page->scope->values[row->counter];
	const struct pmux_counter *counter = &plan->counters[row->counter];
	double real = pmux_count_real(counter, value);
	struct pmux_ratio ratios[PMUX_MAX_RATIOS];
	size_t count = pmux_row_ratios(plan, row, page->scope->values, page->result->elapsed,
				       ratios);
	struct pmux_table *table = &page->table;

	start_row(page);
	if (!pmux_value_exists(value))
		status_cell(table, value->status);
	else if (!isnan(real))
		pmux_table_real(table, real, 2);
	else
		pmux_table_count(table, value->count);
	pmux_table_text(table, pmux_count_unit(counter));
	pmux_table_text(table, row->name);
	ratio_cells(table, count ? ratios : NULL);
	pmux_spread_cell(table, page->result->runs > 1 && pmux_value_exists(value) ? value->spread :
										     NAN);
	pmux_trust_cell(table, value->status, pmux_value_share(value));

	for (size_t i = 1; i < count; i++) {
		start_row(page);
		for (int blank = 0; blank < 3; blank++)
			pmux_table_absent(table);
		ratio_cells(table, &ratios[i]);
		pmux_table_absent(table);
		pmux_table_absent(table);
	}
}

static void print_counts(struct page *page)
{
	const struct pmux_stat_plan *plan = page->printer->plan;

	start_table(page, 7);
	for (size_t i = 0; i < page->result->nr_scopes; i++) {
		page->scope = &page->result->scopes[i];
		for (size_t j = 0; j < plan->nr_rows; j++)
			if (pmux_scope_has(plan, page->scope, plan->rows[j].counter))
				add_count(page, &plan->rows[j]);
	}
	end_table(page);
}

static unsigned int decimals_of(double value)
{
	return fabs(value) < 1 ? 4 : 3;
}

static void add_metric(struct page *page, const struct pmux_metric *metric)
{
	struct pmux_metric_value value = pmux_metric_value(metric, page->scope->values);

	start_row(page);
	pmux_metric_cell(&page->table, &value, decimals_of(value.value));
	pmux_table_text(&page->table, metric->name);
	pmux_table_text(&page->table, metric->info->unit);
	pmux_spread_cell(&page->table, pmux_metric_spread(metric, page->scope));
	pmux_trust_cell(&page->table, value.status, value.share);
}

static void print_metrics(struct page *page)
{
	const struct pmux_stat_plan *plan = page->printer->plan;

	start_table(page, 5);
	for (size_t i = 0; i < page->result->nr_scopes; i++) {
		page->scope = &page->result->scopes[i];
		for (size_t j = 0; j < plan->nr_metrics; j++)
			if (!plan->metrics[j].level &&
			    pmux_scope_has_metric(page->scope, &plan->metrics[j]))
				add_metric(page, &plan->metrics[j]);
	}
	end_table(page);
}

static void print_trees(const struct pmux_stat_printer *printer, const struct pmux_result *result)
{
	if (!printer->plan->nr_metrics || !printer->plan->metrics->level)
		return;
	for (size_t i = 0; i < result->nr_scopes; i++) {
		char *label = pmux_scope_label(&result->scopes[i]);

		fputc('\n', printer->out);
		if (printer->timed)
			pmux_print_line(printer->out, PMUX_BOLD, "  Top-down, %s, at %.6f s", label,
					pmux_seconds(result->time));
		else
			pmux_print_line(printer->out, PMUX_BOLD, "  Top-down, %s", label);
		pmux_topdown_print(printer->plan, &result->scopes[i], printer->out);
		free(label);
	}
}

static void start_columns(struct page *page)
{
	const struct pmux_metric_columns *columns = page->printer->columns;

	page->table = (struct pmux_table){ .indent = 2 };
	pmux_table_column(&page->table, NULL, "time");
	pmux_table_column(&page->table, NULL, pmux_breakdown_name(page->result->by));
	pmux_table_column(&page->table, NULL, "cpus");
	pmux_array_for_each(column, columns->list, columns->nr_columns) {
		bool percent = *column->unit == '%' || strstr(column->unit, "percent");
		char *title = pmux_format("%s%s", column->name, percent ? " (%)" : "");

		pmux_table_column(&page->table, NULL, title);
		free(title);
	}
	pmux_table_column(&page->table, NULL, "");
}

static void print_columns(struct page *page)
{
	const struct pmux_metric_columns *columns = page->printer->columns;

	start_columns(page);
	pmux_array_for_each(scope, page->result->scopes, page->result->nr_scopes) {
		struct pmux_metric_value trust = pmux_scope_trust(columns->plan, scope);

		page->scope = scope;
		start_row(page);
		for (size_t i = 0; i < columns->nr_columns; i++) {
			struct pmux_metric_value value = pmux_metric_column_value(columns, i,
										  scope);

			if (pmux_scope_has_metric(scope, columns->list[i].metric))
				pmux_metric_cell(&page->table, &value, decimals_of(value.value));
			else
				pmux_table_absent(&page->table);
		}
		pmux_trust_cell(&page->table, trust.status, trust.share);
	}
	end_table(page);
}

static void print_uncore_notes(const struct pmux_stat_printer *printer)
{
	fputs("\n  Uncore counts cover the whole machine: all that reached these PMUs, from any task or device.\n",
	      printer->out);
	pmux_array_for_each(metric, printer->plan->metrics, printer->plan->nr_metrics)
		if (!metric->pmu && pmux_uncore_metric_is_bandwidth(metric->info))
			fprintf(printer->out, "  %s: %s\n", metric->name, metric->info->summary);
}

void pmux_stat_print_text(const struct pmux_stat_printer *printer,
			  const struct pmux_result *result)
{
	struct page page = { .printer = printer, .result = result };

	if (printer->columns) {
		print_columns(&page);
	} else {
		print_counts(&page);
		print_metrics(&page);
		print_trees(printer, result);
	}
	if (printer->plan->nr_sources && !printer->started)
		print_uncore_notes(printer);
	if (printer->timed)
		return;
	fprintf(printer->out, "\n  %.9f seconds time elapsed", pmux_seconds(result->elapsed));
	if (result->runs > 1)
		fprintf(printer->out, "  +- %.2f%%  (mean of %zu runs)", result->elapsed_spread,
			result->runs);
	fputc('\n', printer->out);
	if (!printer->columns)
		pmux_topdown_print_record_line(printer, result);
}
