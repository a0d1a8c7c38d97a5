// SPDX-License-Identifier: GPL-2.0-only
/* Metrics for each function. The items are the cells of a struct pmux_window_sums. */
#include <stdlib.h>

#include "metrics/figures.h"
#include "tally/view.h"
#include "util/alloc.h"

#define MOST_ITEMS	200000

enum { KEY_CELL, KEY_FUNCTION, KEY_WORDS };

static const char *const measures[] = { "windows", "count", "cycles" };

static void *read_metrics(struct pmux_recording *recording)
{
	struct pmux_recorded_metrics *metrics = pmux_calloc(1, sizeof(*metrics));

	pmux_recorded_metrics_read(metrics, recording);
	return metrics;
}

static void free_metrics(void *state, struct pmux_view_output *output)
{
	pmux_recorded_metrics_free(state);
	free(state);
}

static void take_sample(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit)
{
	const struct pmux_recorded_metrics *metrics = state;
	const struct pmux_sample *sample = visit->sample;
	struct pmux_window_sums sums;
	u64 function;

	if (!metrics->count || !visit->selected)
		return;
	function = pmux_word_of(pmux_resolve_function(visit->resolver, sample->map, sample->hw.pc));
	pmux_window_sums_init(&sums, 1, PMUX_WITHIN_FUNCTION);
	pmux_window_sums_add(&sums, &function, visit->resolver, sample);
	pmux_tally_add_all(tally, &sums.cells, visit->spot);
	pmux_window_sums_free(&sums);
}

/* An event is its place among the windows' events, or null for a window's own cycles. */
static json_t *metric_json(const struct pmux_recorded_metric *metric,
			   const struct pmux_window_sums *sums)
{
	char *steps = pmux_formula_postfix(&metric->formula);
	json_t *events = json_array(), *json;

	pmux_array_for_each(event, metric->events, metric->formula.nr_events)
		json_array_append_new(events, *event == PMUX_WINDOW_CYCLES ? json_null() :
									     json_integer(*event));
	json = json_pack("{so,so,so,so,ss,so,so*}", "name", pmux_json_text(metric->name),
			 "unit", pmux_json_text(metric->unit),
			 "formula", pmux_json_text(metric->text),
			 "level", pmux_json_count(metric->level), "steps", steps, "events", events,
			 "silent_event", pmux_json_text(pmux_metric_silent_event(metric, sums)));
	free(steps);
	return json;
}

/* The functions that have enough windows for a figure, each with its period. */
static void find_functions(const struct pmux_window_sums *sums, struct pmux_hashmap *functions)
{
	pmux_hashmap_init(functions, 1, 1);
	for (size_t i = 0; i < sums->cells.count; i++) {
		const u64 *key = pmux_hashmap_key(&sums->cells, i);
		struct pmux_window_tally windows;

		if (key[KEY_CELL])
			continue;
		windows = pmux_window_tally(sums, key + KEY_FUNCTION);
		if (windows.kept >= PMUX_LEAST_WINDOWS)
			*pmux_hashmap_at(functions, key + KEY_FUNCTION) = windows.period;
	}
}

/* Each function that is named has a row of items, one for each cell. One more row has the rest. */
static json_t *rows_json(const struct pmux_tally *tally, const struct pmux_window_sums *sums,
			 struct pmux_names *names)
{
	size_t *numbers = pmux_calloc(tally->items.count, sizeof(*numbers)), *order;
	struct pmux_hashmap functions, rows;
	json_t *named = json_array(), *json;
	u64 nr_cells = 1;

	for (size_t i = 0; i < tally->items.count; i++)
		nr_cells = MAX(nr_cells, pmux_hashmap_key(&tally->items, i)[KEY_CELL] + 1);
	find_functions(sums, &functions);
	order = pmux_tally_rank(&functions, 0);
	pmux_hashmap_init(&rows, 1, 1);
	for (size_t i = 0; i < MIN(functions.count, MOST_ITEMS / nr_cells); i++) {
		const u64 *function = pmux_hashmap_key(&functions, order[i]);

		*pmux_hashmap_at(&rows, function) = i;
		json_array_append_new(named, pmux_json_count(
			pmux_names_function(names, pmux_pointer_of(*function))));
	}
	for (size_t i = 0; i < tally->items.count; i++) {
		const u64 *key = pmux_hashmap_key(&tally->items, i);
		const u64 *row = pmux_hashmap_find(&rows, key + KEY_FUNCTION);

		numbers[i] = (row ? *row : rows.count) * nr_cells + key[KEY_CELL];
	}
	json = json_pack("{so,so,so,so}", "names", named, "cells", pmux_json_count(nr_cells),
			 "unlisted", pmux_json_count(functions.count - rows.count), "tally",
			 pmux_tally_json(tally, measures, numbers, (rows.count + 1) * nr_cells));
	pmux_hashmap_free(&functions);
	pmux_hashmap_free(&rows);
	free(order);
	free(numbers);
	return json;
}

static json_t *metrics_json(const void *state, const struct pmux_tally *tally,
			    struct pmux_view_output *output)
{
	const struct pmux_window_sums sums = { .cells = tally->items, .key_words = 1 };
	json_t *json = rows_json(tally, &sums, &output->names);
	json_t *list = json_array(), *factors = json_array();
	const struct pmux_recorded_metrics *metrics = state;

	pmux_array_for_each(metric, metrics->list, metrics->count)
		json_array_append_new(list, metric_json(metric, &sums));
	for (unsigned int batches = 1; batches <= PMUX_WINDOW_BATCHES; batches++)
		json_array_append_new(factors, json_real(pmux_margin_factor(batches)));
	json_object_update_new(json, json_pack("{so,so,si}", "metrics", list, "factors", factors,
					       "least_windows", PMUX_LEAST_WINDOWS));
	return json;
}

const struct pmux_view pmux_metrics_view = {
	.name = "metrics",
	.key_words = KEY_WORDS,
	.nr_measures = ARRAY_SIZE(measures),
	.most_rows = 400000,
	.windows = true,
	.prepare = read_metrics,
	.take = take_sample,
	.json = metrics_json,
	.finish = free_metrics,
};
