// SPDX-License-Identifier: GPL-2.0-only
/*
 * The page plots what --json prints. A long run is held in bounded memory: whenever there are too
 * many points, each two neighbours become one.
 */
#include <errno.h>
#include <libgen.h>
#include <math.h>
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

struct pmux_series {
	json_t *label;
	struct value {
		double sum;		/* of counts; or of a metric times its seconds */
		double seconds;		/* in which there was a figure */
	} *values;			/* for each point; the last ones may be missing */
	size_t count;
	bool is_metric;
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

static struct pmux_series *series_of(struct pmux_timeline_page *page, const char *scope,
				     const json_t *figure, bool is_metric)
{
	const char *name = pmux_json_get(figure, "name");
	char *key = pmux_format("%s\n%d\n%s", scope, is_metric, name);
	json_t *number = json_object_get(page->numbers, key);

	if (!number && page->nr_series < MOST_SERIES) {
		number = pmux_json_count(page->nr_series);
		json_object_set_new_nocheck(page->numbers, key, number);
		*pmux_array_push(page->series, page->nr_series) = (struct pmux_series){
			.label = json_pack("{so,ss,sb,sO*,sO*,sO*}", "scope", pmux_json_text(scope),
					   "name", name, "metric", is_metric,
					   "unit", json_object_get(figure, "unit"),
					   "covers", json_object_get(figure, "covers"),
					   "level", json_object_get(figure, "topdown_level")),
			.is_metric = is_metric,
		};
	}
	free(key);
	page->is_partial |= !number;
	return number ? &page->series[json_integer_value(number)] : NULL;
}

static void add_figures(struct pmux_timeline_page *page, const char *scope, const json_t *figures,
			bool is_metric, double seconds)
{
	const char *counted = pmux_count_status_name(PMUX_COUNTED);
	const json_t *figure;
	size_t i;

	json_array_foreach(figures, i, figure) {
		struct pmux_series *series = series_of(page, scope, figure, is_metric);
		const json_t *number = json_object_get(figure, is_metric ? "value" : "count");
		struct value *value;

		if (!series)
			continue;
		if (strcmp(pmux_json_get(figure, "status"), counted) != 0)
			json_object_set(series->label, "status", json_object_get(figure, "status"));
		json_object_set(series->label, "note", json_object_get(figure, "note"));
		if (!number)
			continue;
		while (series->count < page->nr_points)
			pmux_array_push(series->values, series->count);
		value = &series->values[page->nr_points - 1];
		value->sum += json_number_value(number) * (is_metric ? seconds : 1);
		value->seconds += seconds;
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
		for (size_t i = 1; i < series->count; i++) {
			struct value first = i % 2 ? series->values[i / 2] : (struct value){};

			series->values[i / 2] = (struct value){
				.sum = first.sum + series->values[i].sum,
				.seconds = first.seconds + series->values[i].seconds,
			};
		}
		series->count = howmany(series->count, 2);
	}
	page->halvings++;
}

static void add_scope(struct pmux_timeline_page *page, const struct pmux_stat_printer *printer,
		      const struct pmux_result *interval, const struct pmux_scope *scope)
{
	json_t *json = pmux_stat_scope_json(printer, interval, scope);
	char *label = pmux_scope_label(scope);

	add_figures(page, label, json_object_get(json, "events"), false,
		    pmux_seconds(interval->elapsed));
	add_figures(page, label, json_object_get(json, "metrics"), true,
		    pmux_seconds(interval->elapsed));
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
	if (page->nr_points >= MOST_POINTS || page->nr_points * page->nr_series >= MOST_VALUES)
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

/* A count for each point, or a metric's mean; null where there was none. */
static json_t *series_json(const struct pmux_series *series)
{
	json_t *values = json_array();

	pmux_array_for_each(value, series->values, series->count) {
		double figure = series->is_metric ? value->sum / value->seconds : value->sum;

		json_array_append_new(values, value->seconds > 0 && isfinite(figure) ?
					      json_real(figure) : json_null());
	}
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
		free(series->values);
	}
	free(page->series);
	free(page->points);
	json_decref(page->numbers);
	return ret;
}
