// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "report/hist_table.h"
#include "report/report_metrics.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/message.h"

/* More would not fit a terminal beside a function's name. */
#define METRICS_IN_A_TABLE	4
#define DOUBT			"?"

static void warn_of_missing(const struct pmux_recorded_metrics *recorded)
{
	pmux_array_for_each(metric, recorded->list, recorded->count)
		if (metric->silent_event)
			pmux_warn("%s has no figures: %s counted nothing in any window, and this core or its hypervisor may lack it",
				  metric->name, metric->silent_event);
	if (recorded->unreadable)
		pmux_warn("the recording is damaged: %zu of its metrics cannot be read",
			  recorded->unreadable);
}

struct pmux_report_metrics *pmux_report_metrics_new(struct pmux_recording *recording,
						    const struct pmux_hists *hists)
{
	struct pmux_report_metrics *metrics;

	if (!recording->env.nr_metrics || hists->options.mode > PMUX_HIST_CHAINS)
		return NULL;
	if (!pmux_window_sums_suit(&hists->options.sort)) {
		pmux_note("these rows have no metrics; for those, sort by sym, dso, comm, pid, tid or cpu");
		return NULL;
	}
	metrics = pmux_calloc(1, sizeof(*metrics));
	metrics->hists = hists;
	pmux_recorded_metrics_read(&metrics->recorded, recording);
	pmux_window_sums_collect(&metrics->sums, recording, &hists->options.sort);
	pmux_recorded_metrics_check(&metrics->recorded, &metrics->sums);
	warn_of_missing(&metrics->recorded);
	return metrics;
}

void pmux_report_metrics_free(struct pmux_report_metrics *metrics)
{
	if (!metrics)
		return;
	pmux_recorded_metrics_free(&metrics->recorded);
	pmux_window_sums_free(&metrics->sums);
	free(metrics);
}

static void add_named_column(struct pmux_table *table, const char *prefix, const char *name)
{
	char *key = pmux_format("%s:%s", prefix, name);

	pmux_table_column(table, key, NULL);
	free(key);
}

static void add_data_cells(const struct pmux_report_metrics *metrics, const u64 *key,
			   struct pmux_table *table)
{
	struct pmux_window_tally tally = pmux_window_tally(&metrics->sums, key);

	if (!tally.opened)
		return;
	pmux_table_count(table, tally.kept);
	pmux_table_count(table, pmux_windows_dropped(&tally));
	pmux_table_bool(table, pmux_figures_are_doubtful(&tally));
	pmux_array_for_each(metric, metrics->recorded.list, metrics->recorded.count) {
		struct pmux_figure figure = pmux_figure_of(metric, &metrics->sums, key);

		pmux_table_real(table, figure.value, 0);
		pmux_table_real(table, figure.margin, 0);
	}
}

void pmux_report_metrics_widen(const struct pmux_report_metrics *metrics,
			       const struct pmux_hist *event, struct pmux_table *table)
{
	struct pmux_table wide = {};

	pmux_array_for_each(column, table->columns, table->nr_columns)
		pmux_table_column(&wide, column->key, column->title);
	pmux_table_column(&wide, "windows", NULL);
	pmux_table_column(&wide, "dropped_windows", NULL);
	pmux_table_column(&wide, "doubtful", NULL);
	pmux_array_for_each(metric, metrics->recorded.list, metrics->recorded.count) {
		add_named_column(&wide, "metric", metric->name);
		add_named_column(&wide, "margin", metric->name);
	}
	for (size_t row = 0; row < event->nr_rows; row++) {
		for (size_t column = 0; column < table->nr_columns; column++)
			pmux_table_copy_cell(&wide, table, pmux_table_cell(table, row, column));
		if (event == metrics->hists->events)
			add_data_cells(metrics, event->rows[row].key, &wide);
		while (wide.nr_cells % wide.nr_columns)
			pmux_table_absent(&wide);
	}
	pmux_table_free(table);
	*table = wide;
}

static json_t *metric_json(const struct pmux_recorded_metric *metric)
{
	return json_pack("{s:o s:o s:o s:o*}", "name", pmux_json_text(metric->name),
			 "unit", pmux_json_text(metric->unit),
			 "formula", pmux_json_text(metric->text),
			 "level", metric->level ? pmux_json_count(metric->level) : NULL);
}

json_t *pmux_report_metrics_json(const struct pmux_report_metrics *metrics)
{
	const struct pmux_recorded_metrics *recorded = &metrics->recorded;
	struct pmux_window_tally tally = pmux_window_tally(&metrics->sums, NULL);
	json_t *list = json_array();

	pmux_array_for_each(metric, recorded->list, recorded->count)
		json_array_append_new(list, metric_json(metric));
	return json_pack("{s:o s:o s:o s:o s:o s:o s:o s:o s:o}",
			 "core", pmux_json_text(recorded->core),
			 "cycles", pmux_json_count(recorded->window_cycles),
			 "kept", pmux_json_count(tally.kept),
			 "kept_cycles", pmux_json_count(tally.cycles),
			 "dropped", pmux_json_count(pmux_windows_dropped(&tally)),
			 "left", pmux_json_count(tally.left),
			 "returned", pmux_json_count(tally.returned),
			 "cut_short", pmux_json_count(pmux_windows_cut_short(&tally)),
			 "metrics", list);
}

/* A table of text, for some of the metrics. */
struct sheet {
	const struct pmux_report_metrics *metrics;
	struct pmux_resolver *resolver;
	struct pmux_sort labels;	/* the last keys of the rows */
	const struct pmux_recorded_metric **shown;
	size_t count;
	struct pmux_table table;
	bool has_figure;		/* in this table */
	bool has_doubt;			/* in any */
};

static void add_figure_cell(struct pmux_table *table, const struct pmux_recorded_metric *metric,
			    struct pmux_figure figure)
{
	int decimals = strstr(metric->unit, "percent") || strstr(metric->unit, "MPKI") ? 1 : 3;
	/* Rounding neither shrinks a margin, nor leaves a minus before zero. */
	double unit = pow(10, -decimals), value = round(figure.value / unit) * unit + 0.0;

	if (isnan(value))
		pmux_table_absent(table);
	else
		pmux_table_textf(table, "%5.*f ±%.*f", decimals, value, decimals,
				 ceil(figure.margin / unit) * unit);
}

static void add_text_row(struct sheet *sheet, const struct pmux_hist_entry *row)
{
	const struct pmux_report_metrics *metrics = sheet->metrics;
	struct pmux_window_tally tally = pmux_window_tally(&metrics->sums, row->key);
	struct pmux_figure figures[METRICS_IN_A_TABLE] = {};
	struct pmux_table *table = &sheet->table;
	bool doubtful = pmux_figures_are_doubtful(&tally);
	size_t largest = SIZE_MAX;

	for (size_t i = 0; i < sheet->count; i++) {
		figures[i] = pmux_figure_of(sheet->shown[i], &metrics->sums, row->key);
		if (!isnan(figures[i].value) &&
		    (largest == SIZE_MAX || figures[i].value > figures[largest].value))
			largest = i;
	}
	/* A busy function that is too short for the windows should not just be missing. */
	if (largest == SIZE_MAX && !(doubtful && tally.opened >= PMUX_LEAST_WINDOWS))
		return;
	sheet->has_figure |= largest != SIZE_MAX;
	sheet->has_doubt |= doubtful;
	pmux_table_percent(table, row->stat->period, metrics->hists->events->period);
	pmux_table_count(table, tally.kept);
	pmux_table_count(table, pmux_windows_dropped(&tally));
	for (size_t i = 0; i < sheet->count; i++) {
		add_figure_cell(table, sheet->shown[i], figures[i]);
		if (i == largest && sheet->shown[0]->level == 1)
			pmux_table_colour(table, PMUX_BOLD);
	}
	pmux_table_text(table, doubtful ? DOUBT : NULL);
	pmux_sort_cells(&sheet->labels,
			row->key + metrics->hists->options.sort.count - sheet->labels.count,
			sheet->resolver, table);
}

static void print_sheet(struct sheet *sheet, FILE *out)
{
	const struct pmux_hist *event = sheet->metrics->hists->events;

	sheet->table = (struct pmux_table){};
	sheet->has_figure = false;
	pmux_table_column(&sheet->table, NULL, "Share");
	pmux_table_column(&sheet->table, NULL, "Windows");
	pmux_table_column(&sheet->table, NULL, "Dropped");
	for (size_t i = 0; i < sheet->count; i++)
		pmux_table_column(&sheet->table, NULL, sheet->shown[i]->name);
	pmux_table_column(&sheet->table, NULL, "");
	pmux_sort_columns(&sheet->labels, &sheet->table);
	pmux_array_for_each(row, event->rows, event->nr_rows)
		add_text_row(sheet, row);
	if (sheet->has_figure) {
		fputc('\n', out);
		if (sheet->shown[0]->level == 1)
			pmux_print_line(out, PMUX_BOLD, "Top-down, in %s", sheet->shown[0]->unit);
		else if (sheet->shown[0]->level)
			pmux_print_line(out, PMUX_BOLD, "Top-down level %u, in percent of the parent",
					sheet->shown[0]->level);
		else
			pmux_print_line(out, PMUX_BOLD, "Metrics");
		pmux_table_print(&sheet->table, out);
	}
	pmux_table_free(&sheet->table);
}

/* Level by level, and those outside the tree last. */
static int compare_levels(const void *left, const void *right)
{
	const struct pmux_recorded_metric *const *a = left, *const *b = right;

	return pmux_compare((*a)->level - 1, (*b)->level - 1) ?: (int)(*a - *b);
}

/* Returns whether any had a figure. */
static bool print_sheets(struct sheet *sheet, FILE *out)
{
	const struct pmux_recorded_metrics *recorded = &sheet->metrics->recorded;
	const struct pmux_recorded_metric **order = pmux_calloc(recorded->count, sizeof(*order));
	bool any = false;

	for (size_t i = 0; i < recorded->count; i++)
		order[i] = &recorded->list[i];
	qsort(order, recorded->count, sizeof(*order), compare_levels);
	for (size_t at = 0; at < recorded->count; at += sheet->count) {
		sheet->shown = order + at;
		sheet->count = 1;
		while (sheet->count < MIN(METRICS_IN_A_TABLE, recorded->count - at) &&
		       order[at + sheet->count]->level == order[at]->level)
			sheet->count++;
		print_sheet(sheet, out);
		any |= sheet->has_figure;
	}
	free(order);
	return any;
}

static void add_account(struct pmux_table *table, const struct pmux_report_metrics *metrics)
{
	struct pmux_window_tally tally = pmux_window_tally(&metrics->sums, NULL);
	enum pmux_window_scope scope = metrics->sums.scope;

	pmux_table_text(table, "Kept");
	pmux_table_textf(table, "%" PRIu64 " of %" PRIu64 ", each some %" PRIu64 " cycles of user code on %s",
			 tally.kept, tally.opened,
			 tally.kept ? tally.cycles / tally.kept : metrics->recorded.window_cycles,
			 metrics->recorded.core);
	pmux_table_text(table, "Dropped");
	if (scope == PMUX_WITHIN_FUNCTION)
		pmux_table_textf(table, "%" PRIu64 " left their function, %" PRIu64 " may have left and come back, %" PRIu64 " were cut short",
				 tally.left, tally.returned, pmux_windows_cut_short(&tally));
	else if (scope == PMUX_WITHIN_DSO)
		pmux_table_textf(table, "%" PRIu64 " left their object, %" PRIu64 " were cut short",
				 tally.left, pmux_windows_cut_short(&tally));
	else
		pmux_table_textf(table, "%" PRIu64 " were cut short", pmux_windows_cut_short(&tally));
	pmux_table_text(table, "Bias");
	pmux_table_text(table, "the interrupt before each window adds front-end stalls and misses");
	if (scope == PMUX_WITHIN_TASK)
		return;
	pmux_table_absent(table);
	pmux_table_text(table, scope == PMUX_WITHIN_DSO ?
			"a short call to another object counts as the caller's" :
			"short functions, and code near a call or a return, are left out");
}

/* A longer run is no help where next to no window stays in its function. */
static const char *cure_for_no_figures(const struct pmux_window_sums *sums)
{
	struct pmux_window_tally tally = pmux_window_tally(sums, NULL);

	if (sums->scope == PMUX_WITHIN_FUNCTION && pmux_figures_are_doubtful(&tally) &&
	    tally.left + tally.returned >= PMUX_LEAST_WINDOWS)
		return "these functions are too short; try 'report --sort dso', or a shorter --window";
	return "record for longer";
}

static void print_account(const struct sheet *sheet, bool any_figure, FILE *out)
{
	struct pmux_table table = { .indent = 2, .no_header = true };

	pmux_table_column(&table, NULL, "Name");
	pmux_table_column(&table, NULL, "Value");
	add_account(&table, sheet->metrics);
	pmux_table_text(&table, any_figure ? "Margins" : "No figures");
	pmux_table_textf(&table, "%sa figure needs %d windows of each of its events",
			 any_figure ? "95% confidence; " : "", PMUX_LEAST_WINDOWS);
	if (!any_figure) {
		pmux_table_absent(&table);
		pmux_table_text(&table, cure_for_no_figures(&sheet->metrics->sums));
		pmux_table_colour(&table, PMUX_YELLOW);
	}
	if (any_figure && sheet->has_doubt) {
		pmux_table_text(&table, DOUBT);
		pmux_table_text(&table, "doubtful, as most of the row's windows were dropped; try a shorter --window");
		pmux_table_colour(&table, PMUX_YELLOW);
	}
	fputc('\n', out);
	pmux_print_line(out, PMUX_BOLD, "Windows");
	pmux_table_print(&table, out);
	pmux_table_free(&table);
}

void pmux_report_metrics_print(const struct pmux_report_metrics *metrics,
			       const struct pmux_report_options *options,
			       struct pmux_resolver *resolver, FILE *out)
{
	const struct pmux_sort *sort = &metrics->hists->options.sort;
	struct sheet sheet = { .metrics = metrics, .resolver = resolver, .labels = *sort };

	/* The ranking above has all of the default keys, so here the function will do. */
	if (!options->sort.count && sort->keys[sort->count - 1]->kind == PMUX_KEY_FUNCTION)
		sheet.labels = (struct pmux_sort){ .keys = { sort->keys[sort->count - 1] }, .count = 1 };
	print_account(&sheet, print_sheets(&sheet, out), out);
}
