// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page plots what --json prints. A long run is held in bounded memory: whenever there are too
 * many points, each two neighbours become one. A mean of ratios is not the ratio of their sums, so
 * a metric is kept as the counts that its formula takes.
 */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "page/page.h"
#include "stat/print_json.h"
#include "stat/timeline_page.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"

#define MOST_POINTS	2000
#define MOST_VALUES	500000	/* in all series together */
#define MOST_SERIES	10000

struct pmux_point {
	double end, elapsed;		/* seconds: from the start, and spent counting */
};

/* A point's cells: the seconds in which it had a figure, and then its sums. */
enum { CELL_SECONDS, FIRST_SUM };

struct pmux_series {
	json_t *label;
	const struct pmux_metric *metric;	/* NULL for a count, or a ratio of --metric-only */
	size_t width;			/* the cells of a point */
	double *cells;			/* point after point; the last ones may be missing */
	size_t nr_cells;
	bool is_metric;
};

struct source {
	const struct pmux_stat_plan *plan;
	const struct pmux_value *values;
	const char *scope;
	double seconds;
};

/* pmux_output_file_open() would catch the signals that are to end the run, so it comes later. */
int pmux_timeline_page_check(const struct pmux_timeline_page *page)
{
	struct stat status;
	char *copy;
	int error;

	if (!page->path)
		return 0;
	copy = pmux_strdup(page->path);
	if (!stat(page->path, &status))
		error = S_ISDIR(status.st_mode) ? EISDIR : access(page->path, W_OK) ? errno : 0;
	else if (errno != ENOENT || !*page->path)
		error = errno;
	else
		error = access(dirname(copy), W_OK) ? errno : 0;
	free(copy);
	return error ? pmux_fail(error, "cannot create '%s': %s", page->path, strerror(error)) : 0;
}

static void add_formula(struct pmux_series *series, const struct pmux_stat_plan *plan,
			const char *name)
{
	pmux_array_for_each(metric, plan->metrics, plan->nr_metrics) {
		char *steps;

		if (strcmp(metric->name, name) != 0)
			continue;
		steps = pmux_formula_postfix(&metric->formula);
		json_object_set_new(series->label, "steps", json_string(steps));
		free(steps);
		series->metric = metric;
		series->width = FIRST_SUM + metric->formula.nr_events;
		return;
	}
}

static struct pmux_series *series_of(struct pmux_timeline_page *page, const struct source *source,
				     const json_t *figure, bool is_metric)
{
	const char *name = pmux_json_get(figure, "name"), *scope = source->scope;
	char *key = pmux_format("%s\n%d\n%s", scope, is_metric, name);
	json_t *number = json_object_get(page->numbers, key);

	if (!number && page->nr_series < MOST_SERIES) {
		struct pmux_series *series = pmux_array_push(page->series, page->nr_series);

		number = pmux_json_count(page->nr_series - 1);
		json_object_set_new_nocheck(page->numbers, key, number);
		*series = (struct pmux_series){
			.label = json_pack("{so,ss,sb,sO*,sO*,sO*}", "scope", pmux_json_text(scope),
					   "name", name, "metric", is_metric,
					   "unit", json_object_get(figure, "unit"),
					   "covers", json_object_get(figure, "covers"),
					   "level", json_object_get(figure, "topdown_level")),
			.width = FIRST_SUM + 1,
			.is_metric = is_metric,
		};
		if (is_metric)
			add_formula(series, source->plan, name);
		page->nr_sums += series->width - FIRST_SUM;
	}
	free(key);
	page->is_partial |= !number;
	return number ? &page->series[json_integer_value(number)] : NULL;
}

/* An interval that divides by 0 still adds its counts, but not one that lacks any. */
static void add_counts(double *cells, const struct pmux_metric *metric, const struct source *source)
{
	for (size_t i = 0; i < metric->formula.nr_events; i++)
		if (!pmux_value_exists(&source->values[metric->counters[i]]))
			return;
	for (size_t i = 0; i < metric->formula.nr_events; i++)
		cells[FIRST_SUM + i] += pmux_value_amount(&source->values[metric->counters[i]]);
	cells[CELL_SECONDS] += source->seconds;
}

static void add_figures(struct pmux_timeline_page *page, const struct source *source,
			const json_t *figures, bool is_metric)
{
	const char *counted = pmux_count_status_name(PMUX_COUNTED);
	const json_t *figure;
	size_t i;

	json_array_foreach(figures, i, figure) {
		struct pmux_series *series = series_of(page, source, figure, is_metric);
		const json_t *number = json_object_get(figure, is_metric ? "value" : "count");
		double *cells;

		if (!series)
			continue;
		if (strcmp(pmux_json_get(figure, "status"), counted) != 0)
			json_object_set(series->label, "status", json_object_get(figure, "status"));
		json_object_set(series->label, "note", json_object_get(figure, "note"));
		while (series->nr_cells < page->nr_points * series->width)
			pmux_array_push(series->cells, series->nr_cells);
		cells = &series->cells[(page->nr_points - 1) * series->width];
		if (series->metric) {
			add_counts(cells, series->metric, source);
		} else if (number) {
			cells[FIRST_SUM] += json_number_value(number) *
					    (is_metric ? source->seconds : 1);
			cells[CELL_SECONDS] += source->seconds;
		}
	}
}

static void halve(struct pmux_timeline_page *page)
{
	for (size_t i = 0; i < page->nr_points; i++)
		page->points[i / 2] = (struct pmux_point){
			.end = page->points[i].end,
			.elapsed = page->points[i].elapsed +
				   (i % 2 ? page->points[i / 2].elapsed : 0),
		};
	page->nr_points = howmany(page->nr_points, 2);
	pmux_array_for_each(series, page->series, page->nr_series) {
		size_t width = series->width;

		for (size_t i = width; i < series->nr_cells; i++) {
			double *into = &series->cells[i / width / 2 * width + i % width];

			*into = series->cells[i] + (i / width % 2 ? *into : 0);
		}
		series->nr_cells = howmany(series->nr_cells / width, 2) * width;
	}
	page->halvings++;
}

static void add_scope(struct pmux_timeline_page *page, const struct pmux_stat_printer *printer,
		      const struct pmux_result *interval, const struct pmux_scope *scope)
{
	json_t *json = pmux_stat_scope_json(printer, interval, scope);
	char *label = pmux_scope_label(scope);
	struct source source = {
		printer->plan, scope->values, label, pmux_seconds(interval->elapsed)
	};

	add_figures(page, &source, json_object_get(json, "events"), false);
	add_figures(page, &source, json_object_get(json, "metrics"), true);
	free(label);
	json_decref(json);
}

void pmux_timeline_page_add(struct pmux_timeline_page *page,
			    const struct pmux_stat_printer *printer,
			    const struct pmux_result *interval)
{
	struct pmux_point *point;

	if (!page->path)
		return;
	page->numbers = page->numbers ?: json_object();
	if (page->nr_points >= MOST_POINTS || page->nr_points * page->nr_sums >= MOST_VALUES)
		halve(page);
	if (page->nr_intervals++ % BIT_ULL(page->halvings) == 0)
		pmux_array_push(page->points, page->nr_points);
	point = &page->points[page->nr_points - 1];
	point->end = pmux_seconds(interval->time);
	point->elapsed += pmux_seconds(interval->elapsed);
	/* The total comes first, so that it always fits. */
	add_scope(page, printer, interval, pmux_result_total(interval));
	for (size_t i = 0; i + 1 < interval->nr_scopes; i++)
		add_scope(page, printer, interval, &interval->scopes[i]);
}

/* A count, the counts of a metric's formula, or a ratio's mean. NULL if there was none. */
static json_t *value_json(const struct pmux_series *series, const double *cells)
{
	json_t *counts;

	if (cells[CELL_SECONDS] <= 0)
		return NULL;
	if (!series->metric)
		return json_real(cells[FIRST_SUM] / (series->is_metric ? cells[CELL_SECONDS] : 1));
	counts = json_array();
	for (size_t i = FIRST_SUM; i < series->width; i++)
		json_array_append_new(counts, json_real(cells[i]));
	return counts;
}

static json_t *series_json(const struct pmux_series *series)
{
	json_t *values = json_array();

	for (size_t i = 0; i < series->nr_cells; i += series->width)
		json_array_append_new(values, value_json(series, &series->cells[i]) ?: json_null());
	json_object_set_new(series->label, "values", values);
	return json_incref(series->label);
}

static void write_page(const struct pmux_timeline_page *page, char *const *command, FILE *out)
{
	json_t *words = json_array(), *points = json_array(), *series = json_array();

	for (; command && *command; command++)
		json_array_append_new(words, pmux_json_text(*command));
	pmux_array_for_each(point, page->points, page->nr_points)
		json_array_append_new(points, json_pack("{sf,sf}", "end", point->end,
							"elapsed", point->elapsed));
	pmux_array_for_each(each, page->series, page->nr_series)
		json_array_append_new(series, series_json(each));
	pmux_page_write(json_pack("{ss,so}", "kind", "stat", "command", words),
			json_pack("{so,so,so,so,sb}", "points", points, "series", series,
				  "intervals", pmux_json_count(page->nr_intervals),
				  "intervals_a_point", pmux_json_count(BIT_ULL(page->halvings)),
				  "partial", page->is_partial), out);
}

int pmux_timeline_page_finish(struct pmux_timeline_page *page, char *const *command)
{
	struct pmux_output_file file;
	int ret = page->nr_points ? pmux_output_file_open(&file, page->path, false) : 0;

	if (page->nr_points && !ret) {
		write_page(page, command, file.stream);
		ret = pmux_output_file_close(&file, true);
	}
	pmux_array_for_each(series, page->series, page->nr_series) {
		json_decref(series->label);
		free(series->cells);
	}
	free(page->series);
	free(page->points);
	json_decref(page->numbers);
	return ret;
}
