// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "discover/compare.h"
#include "discover/print.h"
#include "discover/run.h"
#include "output/table.h"
#include "util/alloc.h"
#include "util/text.h"

/* A change is reported if the larger figure is more than so many times the smaller, plus a floor. */
#define EXACT_FACTOR	1.05
#define EXACT_SPREAD	0.02	/* a count whose own spread is below this is held to that factor */
#define RATE_FACTOR	1.5
#define RATE_FLOOR	0.25
#define CACHE_FACTOR	1.6	/* the sweep's steps are up to 1.5 apart */
#define LATENCY_FACTOR	1.2
#define LATENCY_FLOOR	2
#define SKID_FACTOR	1.5
#define SKID_FLOOR	8

struct comparison {
	const char *part;
	json_t *changes, *not_compared;
};

static bool differ(double a, double b, double factor, double floor)
{
	return fmax(a, b) > factor * fmin(a, b) + floor;
}

static void add_change(struct comparison *comparison, json_t *what, json_t *old, json_t *new)
{
	json_array_append_new(comparison->changes, json_pack("{s:s s:o s:o s:o}",
		"part", comparison->part, "what", what, "old", old, "new", new));
}

static void compare_caches(struct comparison *comparison, const json_t *old, const json_t *new)
{
	const json_t *a = json_object_get(json_object_get(old, "caches"), "bytes");
	const json_t *b = json_object_get(json_object_get(new, "caches"), "bytes");
	char *before = pmux_discover_cache_sizes(old), *after = pmux_discover_cache_sizes(new);
	bool changed = false;

	for (size_t i = 0; i < MAX(json_array_size(a), json_array_size(b)); i++)
		changed |= differ(json_number_value(json_array_get(a, i)),
				  json_number_value(json_array_get(b, i)), CACHE_FACTOR, 0);
	if (a && b && changed)
		add_change(comparison, json_string("sizes"), json_string(before), json_string(after));
	free(before);
	free(after);
}

/* One side's events by number. An untried number is NULL, and a silent one with no row is null. */
static const json_t **index_events(const json_t *run)
{
	const json_t *tried = json_object_get(run, "tried"), *list = json_object_get(run, "events");
	const json_t **rows = pmux_calloc(PMUX_EVENT_CODES, sizeof(*rows));
	u64 code = 0;

	/* The ranges rise, which also bounds the work that a damaged file can cause. */
	for (size_t i = 0; i < json_array_size(tried); i++) {
		const json_t *range = json_array_get(tried, i);
		u64 last = json_integer_value(json_array_get(range, 1));

		for (code = MAX(code, (u64)json_integer_value(json_array_get(range, 0)));
		     code <= last && code < PMUX_EVENT_CODES; code++)
			rows[code] = json_null();
	}
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *row = json_array_get(list, i);

		if (!pmux_parse_u64(pmux_json_word(row, "code"), &code) && code < PMUX_EVENT_CODES)
			rows[code] = strcmp(pmux_json_word(row, "verdict"), "untried") ? row : NULL;
	}
	return rows;
}

static const char *verdict_of(const json_t *row)
{
	return pmux_json_get(row, "verdict") ?: "never";
}

/* Whether a stray interrupt falls in a run is chance. */
static bool is_silent(const json_t *row)
{
	return !strcmp(verdict_of(row), "never") || !strcmp(verdict_of(row), "rare");
}

/* Raise *@most to the largest change in a workload that @from responds to and both sides ran. */
static void find_largest_change(const json_t *from, const json_t *to, const json_t *to_run,
				const char **workload, double *most)
{
	const char *name;
	json_t *rate;

	json_object_foreach(json_object_get(from, "rates"), name, rate) {
		double a = json_number_value(rate), b = pmux_json_real(json_object_get(to, "rates"), name);

		if (json_object_get(json_object_get(to_run, "workloads"), name) &&
		    differ(a, b, RATE_FACTOR, RATE_FLOOR) && fabs(a - b) / (a + b) > *most) {
			*most = fabs(a - b) / (a + b);
			*workload = name;
		}
	}
}

static json_t *rate_text(const json_t *row, const char *workload)
{
	return json_sprintf("%.2f a turn of %s", pmux_json_real(json_object_get(row, "rates"), workload),
			    workload);
}

static json_t *verdict_text(const json_t *row)
{
	if (json_object_get(row, "ratio"))
		return json_sprintf("%s, %.2f times", verdict_of(row), pmux_json_real(row, "ratio"));
	return json_string(verdict_of(row));
}

static void compare_event(struct comparison *comparison, u32 code, const json_t *const runs[2],
			  const json_t *old, const json_t *new)
{
	const char *name = pmux_json_get(new, "name") ?: pmux_json_get(old, "name"), *workload = NULL;
	bool exact = fmax(pmux_json_real(old, "spread"), pmux_json_real(new, "spread")) < EXACT_SPREAD;
	bool doubtful = json_is_true(json_object_get(old, "doubtful")) ||
			json_is_true(json_object_get(new, "doubtful"));
	json_t *what = json_sprintf("0x%x%s%s%s", code, name ? " " : "", name ?: "",
				    doubtful ? " (doubtful)" : "");
	double most = 0;

	find_largest_change(old, new, runs[1], &workload, &most);
	find_largest_change(new, old, runs[0], &workload, &most);
	if (is_silent(old) && is_silent(new))
		json_decref(what);
	else if (strcmp(verdict_of(old), verdict_of(new)) != 0 ||
		 differ(pmux_json_real(old, "ratio"), pmux_json_real(new, "ratio"),
			exact ? EXACT_FACTOR : RATE_FACTOR, 0))
		add_change(comparison, what, verdict_text(old), verdict_text(new));
	else if (workload)
		add_change(comparison, what, rate_text(old, workload), rate_text(new, workload));
	else
		json_decref(what);
}

static bool is_declared(const json_t *row)
{
	return json_is_true(json_object_get(row, "declared"));
}

static void compare_events(struct comparison *comparison, const json_t *old, const json_t *new)
{
	const json_t **before = index_events(old), **after = index_events(new);
	size_t one_sided = 0;

	for (u32 code = 0; code < PMUX_EVENT_CODES; code++) {
		const json_t *only = before[code] ?: after[code];

		if (before[code] && after[code])
			compare_event(comparison, code, (const json_t *[]){ old, new }, before[code],
				      after[code]);
		else if (is_declared(only) && !is_silent(only))
			add_change(comparison, json_sprintf("0x%x %s", code, pmux_json_word(only, "name")),
				   before[code] ? verdict_text(only) : json_string("not tried"),
				   after[code] ? verdict_text(only) : json_string("not tried"));
		else
			one_sided += !!only;
	}
	if (one_sided)
		json_array_append_new(comparison->not_compared,
				      json_sprintf("%zu event numbers, which only one run tried", one_sided));
	free(before);
	free(after);
}

static void compare_skids(struct comparison *comparison, const json_t *old, const json_t *new)
{
	double a = pmux_json_real(json_object_get(old, "skid"), "median");
	double b = pmux_json_real(json_object_get(new, "skid"), "median");

	if (differ(a, b, SKID_FACTOR, SKID_FLOOR))
		add_change(comparison, json_string("median"), json_sprintf("%.0f instructions", a),
			   json_sprintf("%.0f instructions", b));
}

/* The row of a code that has a meaning, or NULL. */
static const json_t *source_row(const json_t *run, const json_t *code)
{
	const json_t *rows = json_object_get(run, "sources");

	for (size_t i = 0; i < MIN(json_array_size(rows), PMUX_MOST_SOURCE_CODES); i++)
		if (json_equal(json_object_get(json_array_get(rows, i), "code"), code) &&
		    pmux_json_get(json_array_get(rows, i), "name"))
			return json_array_get(rows, i);
	return NULL;
}

static json_t *source_text(const json_t *row)
{
	return row ? json_sprintf("%s, %.0f cycles", pmux_json_word(row, "name"),
				  pmux_json_real(row, "latency")) : json_string("not seen");
}

/* The codes of @old; or with @only_new, those of @new that it lacks. */
static void compare_codes(struct comparison *comparison, const json_t *old, const json_t *new,
			  bool only_new)
{
	const json_t *rows = json_object_get(only_new ? new : old, "sources");

	for (size_t i = 0; i < MIN(json_array_size(rows), PMUX_MOST_SOURCE_CODES); i++) {
		const json_t *code = json_object_get(json_array_get(rows, i), "code");
		const json_t *a = source_row(old, code), *b = source_row(new, code);

		if (only_new ? a || !b : !a)
			continue;
		if (strcmp(pmux_json_word(a, "name"), pmux_json_word(b, "name")) != 0 ||
		    differ(pmux_json_real(a, "latency"), pmux_json_real(b, "latency"), LATENCY_FACTOR,
			   LATENCY_FLOOR))
			add_change(comparison, json_sprintf("code %.0f", json_number_value(code)),
				   source_text(a), source_text(b));
	}
}

static void compare_sources(struct comparison *comparison, const json_t *old, const json_t *new)
{
	compare_codes(comparison, old, new, false);
	compare_codes(comparison, old, new, true);
}

static json_t *bias_text(const json_t *bias)
{
	if (!json_is_true(json_object_get(bias, "biased")))
		return json_string("none found");
	return json_sprintf("from %.2f to %.2f times", pmux_json_real(bias, "least"),
			    pmux_json_real(bias, "most"));
}

static void compare_biases(struct comparison *comparison, const json_t *old, const json_t *new)
{
	const json_t *a = json_object_get(old, "bias"), *b = json_object_get(new, "bias");

	if (!json_equal(json_object_get(a, "biased"), json_object_get(b, "biased")) ||
	    differ(pmux_json_real(a, "most"), pmux_json_real(b, "most"), RATE_FACTOR, 0))
		add_change(comparison, json_string("share of samples"), bias_text(a), bias_text(b));
}

json_t *pmux_discover_compare(const json_t *old, const json_t *new)
{
	static void (*const compare[PMUX_PARTS])(struct comparison *, const json_t *, const json_t *) = {
		[PMUX_PART_EVENTS] = compare_events, [PMUX_PART_SKID] = compare_skids,
		[PMUX_PART_SOURCES] = compare_sources, [PMUX_PART_BIAS] = compare_biases,
	};
	struct comparison comparison = { "caches", json_array(), json_array() };
	char *before = pmux_discover_core_title(old), *after = pmux_discover_core_title(new);
	json_t *result;

	compare_caches(&comparison, old, new);
	for (int part = 0; part < PMUX_PARTS; part++) {
		bool a = pmux_part_ran(old, part), b = pmux_part_ran(new, part);

		comparison.part = pmux_part_name(part);
		if (a && b)
			compare[part](&comparison, old, new);
		else
			json_array_append_new(comparison.not_compared, json_sprintf("%s, which %s",
				comparison.part, a ? "the new run lacks" : b ? "the old run lacks" :
				"both runs lack"));
	}
	result = json_pack("{s:s s:s s:o s:o}", "old", before, "new", after,
			   "changes", comparison.changes, "not_compared", comparison.not_compared);
	free(before);
	free(after);
	return result;
}

void pmux_discover_comparison_print(const json_t *comparison, FILE *out)
{
	static const char *const columns[][2] = {
		{ "part", "Part" }, { "what", "What" }, { "old", "Old" }, { "new", "New" },
	};
	const json_t *changes = json_object_get(comparison, "changes");
	const json_t *skipped = json_object_get(comparison, "not_compared");
	struct pmux_table table = {};

	pmux_print_line(out, PMUX_BOLD, "Old: %s", pmux_json_word(comparison, "old"));
	pmux_print_line(out, PMUX_BOLD, "New: %s", pmux_json_word(comparison, "new"));
	for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
		pmux_table_column(&table, columns[column][0], columns[column][1]);
	for (size_t i = 0; i < json_array_size(changes); i++)
		for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
			pmux_table_text(&table, pmux_json_get(json_array_get(changes, i), columns[column][0]));
	if (json_array_size(changes))
		pmux_table_print(&table, out);
	else
		fputs("Nothing that was compared differs by more than noise.\n", out);
	pmux_table_free(&table);
	for (size_t i = 0; i < json_array_size(skipped); i++)
		fprintf(out, "Not compared: %s.\n", json_string_value(json_array_get(skipped, i)));
}
