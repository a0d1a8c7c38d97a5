// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "armpmu_x_reg.h"
#include "discover/print.h"
#include "discover/run.h"
#include "output/table.h"
#include "spe/sources.h"
#include "util/alloc.h"

#define WITHDRAWN_SHOWN 12

#define for_each_row(row, array) \
	for (size_t row##_at = 0; ((row) = json_array_get(array, row##_at)); row##_at++)

char *pmux_discover_core_title(const json_t *run)
{
	u64 midr = 0;

	pmux_parse_midr(pmux_json_word(run, "midr"), &midr);
	return pmux_format("%s r%up%u (MIDR %#010" PRIx64 ")",
			   pmux_json_get(run, "core") ?: "a core with no built-in table,",
			   (unsigned int)ARMPMU_X_GET(MIDR_EL1, Variant, midr),
			   (unsigned int)ARMPMU_X_GET(MIDR_EL1, Revision, midr), midr);
}

static json_t *size_text(double bytes)
{
	return bytes < (1 << 20) ? json_sprintf("%g KiB", bytes / (1 << 10)) :
				   json_sprintf("%g MiB", bytes / (1 << 20));
}

char *pmux_discover_cache_sizes(const json_t *run)
{
	const json_t *sizes = json_object_get(json_object_get(run, "caches"), "bytes"), *size;
	json_t *words = json_array();
	char *text;

	for_each_row(size, sizes)
		json_array_append_new(words, size_text(json_number_value(size)));
	text = pmux_words_join(words, SIZE_MAX, "and");
	json_decref(words);
	return text;
}

static void print_table(struct pmux_table *table, FILE *out)
{
	table->indent = 2;
	if (pmux_table_rows(table))
		pmux_table_print(table, out);
	pmux_table_free(table);
}

static void print_caches(const json_t *run, bool verbose, FILE *out)
{
	const json_t *caches = json_object_get(run, "caches"), *point;
	const char *origin = pmux_json_word(caches, "origin");
	char *sizes = pmux_discover_cache_sizes(run);
	struct pmux_table table = {};

	if (!strcmp(origin, "assumed"))
		pmux_print_line(out, PMUX_YELLOW, "Data caches: timing found no two levels, so %s are assumed. Verdicts on caches are doubtful until --caches gives the sizes.",
				sizes);
	else if (caches)
		pmux_print_line(out, PMUX_PLAIN, "Data caches, as %s: %s%s", origin,
				strcmp(origin, "given") != 0 ? "about " : "", sizes);
	free(sizes);
	pmux_table_column(&table, NULL, "Footprint in KiB");
	pmux_table_column(&table, NULL, "Cycles a turn");
	for_each_row(point, verbose ? json_object_get(caches, "sweep") : NULL) {
		pmux_table_real(&table, pmux_json_real(point, "bytes") / (1 << 10), 0);
		pmux_table_real(&table, pmux_json_real(point, "cycles"), 1);
	}
	print_table(&table, out);
}

static void print_list(const char *before, json_t *words, size_t most, FILE *out)
{
	char *list = pmux_words_join(words, most, "and");

	if (json_array_size(words))
		pmux_print_line(out, PMUX_PLAIN, "  %s%s.", before, list);
	free(list);
	json_decref(words);
}

static void add_row(struct pmux_table *table, const char *code, const char *name, const char *verdict,
		    const char *detail)
{
	bool wrong = verdict && (!strcmp(verdict, "miscounts") || !strcmp(verdict, "not-as-named") ||
				 !strcmp(verdict, "dead"));

	pmux_table_text(table, code);
	pmux_table_text(table, name);
	pmux_table_text(table, verdict);
	pmux_table_colour(table, wrong ? PMUX_RED : PMUX_PLAIN);
	pmux_table_text(table, detail);
}

static void add_grounds(struct pmux_table *table, const json_t *event)
{
	char *alike = pmux_words_join(json_object_get(event, "alike"), SIZE_MAX, "and");
	char *text = pmux_format("the workloads do not tell it from %s", alike);
	const char *workload;
	json_t *rate;

	if (*alike && pmux_json_real(event, "alike_scale") == 1)
		add_row(table, NULL, NULL, NULL, text);
	free(text);
	free(alike);
	json_object_foreach(json_object_get(event, "rates"), workload, rate) {
		text = pmux_format("%9.3f a turn of %s", json_number_value(rate), workload);
		add_row(table, NULL, NULL, NULL, text);
		free(text);
	}
}

static void print_events(const json_t *run, bool verbose, FILE *out)
{
	json_t *totals = json_array(), *withdrawn = json_array(), *value;
	struct pmux_table table = {};
	const json_t *event;
	const char *key;

	pmux_table_column(&table, NULL, "Number");
	pmux_table_column(&table, NULL, "Name");
	pmux_table_column(&table, NULL, "Verdict");
	pmux_table_column(&table, NULL, "Why");
	for_each_row(event, json_object_get(run, "events")) {
		if (!verbose && !strcmp(pmux_json_word(event, "verdict"), "never"))
			continue;
		add_row(&table, pmux_json_get(event, "code"), pmux_json_get(event, "name"),
			pmux_json_get(event, "verdict"), pmux_json_get(event, "detail"));
		if (verbose)
			add_grounds(&table, event);
	}
	print_table(&table, out);

	json_object_foreach(json_object_get(run, "totals"), key, value)
		if (json_integer_value(value))
			json_array_append_new(totals, json_sprintf("%lld %s", json_integer_value(value), key));
	json_object_foreach(json_object_get(run, "names"), key, value)
		if (json_object_get(value, "unsupported"))
			json_array_append_new(withdrawn, json_string(key));
	print_list("In all: ", totals, SIZE_MAX, out);
	if (json_is_true(json_object_get(run, "renumbered")))
		fputs("  This core does not use the architecture's numbers. --write-telemetry gives it names that hold.\n",
		      out);
	print_list("No number was found for ", withdrawn, verbose ? SIZE_MAX : WITHDRAWN_SHOWN, out);
	json_object_foreach(verbose ? json_object_get(run, "workloads") : NULL, key, value)
		pmux_print_line(out, PMUX_PLAIN, "  A turn of %s is %s.", key, json_string_value(value) ?: "");
}

static void print_skid(const json_t *run, bool verbose, FILE *out)
{
	const json_t *skid = json_object_get(run, "skid");

	pmux_print_line(out, PMUX_PLAIN, "  Median %.0f instructions, from %.0f to %.0f, in %.0f overflows of event %s.",
			pmux_json_real(skid, "median"), pmux_json_real(skid, "least"),
			pmux_json_real(skid, "most"), pmux_json_real(skid, "samples"),
			pmux_json_word(skid, "event"));
	if (json_is_true(json_object_get(skid, "doubtful")))
		pmux_print_line(out, PMUX_YELLOW, "  This is doubtful: the loop has %d instructions, and a longer skid looks short.",
				PMUX_SLED_LENGTH);
}

static void add_source_note(struct pmux_table *table, const json_t *row)
{
	char *also = pmux_words_join(json_object_get(row, "also"), SIZE_MAX, "or");

	if (!pmux_json_get(row, "name"))
		pmux_table_textf(table, "too rare to place; mostly with %s", pmux_json_word(row, "seen_in"));
	else if (*also)
		pmux_table_textf(table, "also seen with data put in %s", also);
	else if (!json_equal(json_object_get(row, "name"), json_object_get(row, "seen_in")))
		pmux_table_text(table, "seen only for modified lines");
	else
		pmux_table_absent(table);
	free(also);
}

static void print_sources(const json_t *run, bool verbose, FILE *out)
{
	struct pmux_table table = {};
	const json_t *row, *code;

	pmux_table_column(&table, NULL, "Code");
	pmux_table_column(&table, NULL, "Source");
	pmux_table_column(&table, NULL, "Cycles");
	pmux_table_column(&table, NULL, "Loads");
	pmux_table_column(&table, NULL, "Note");
	for_each_row(row, json_object_get(run, "sources")) {
		pmux_table_real(&table, pmux_json_real(row, "code"), 0);
		pmux_table_text(&table, pmux_json_get(row, "name") ?: "unknown");
		pmux_table_real(&table, pmux_json_real(row, "latency"), 0);
		pmux_table_real(&table, pmux_json_real(row, "loads"), 0);
		add_source_note(&table, row);
	}
	print_table(&table, out);
	for_each_row(row, json_object_get(run, "not_placed"))
		pmux_print_line(out, PMUX_YELLOW, "  Not tried: %s.", json_string_value(row) ?: "");
	for_each_row(row, verbose ? json_object_get(run, "placements") : NULL) {
		char *before = pmux_format("Data put in %s gave ", pmux_json_word(row, "name"));
		json_t *words = json_array();

		for_each_row(code, json_object_get(row, "codes"))
			json_array_append_new(words, json_sprintf("code %.0f for %.0f loads",
				pmux_json_real(code, "code"), pmux_json_real(code, "loads")));
		print_list(before, words, SIZE_MAX, out);
		free(before);
	}
}

static void print_bias(const json_t *run, bool verbose, FILE *out)
{
	const json_t *bias = json_object_get(run, "bias");
	bool biased = json_is_true(json_object_get(bias, "biased"));
	json_t *words = json_array();
	const json_t *samples;

	pmux_print_line(out, biased ? PMUX_RED : PMUX_PLAIN,
			"  %s: of %.0f samples, each instruction got from %.2f to %.2f times its share. Chance allows %.2f either way.",
			biased ? "Biased" : "None found", pmux_json_real(bias, "samples"),
			pmux_json_real(bias, "least"), pmux_json_real(bias, "most"),
			pmux_json_real(bias, "chance"));
	if (biased)
		fprintf(out, "  Instruction %.0f got the most, and %.0f the least. Number 0 is the branch's target.\n",
			pmux_json_real(bias, "most_at"), pmux_json_real(bias, "least_at"));
	if (json_is_true(json_object_get(bias, "collisions")))
		fputs("  Some samples collided, which may be the cause of a bias.\n", out);
	for_each_row(samples, verbose ? json_object_get(bias, "each") : NULL)
		json_array_append_new(words, json_sprintf("%.0f", json_number_value(samples)));
	print_list("In order: ", words, SIZE_MAX, out);
}

void pmux_discover_print(const json_t *run, bool verbose, FILE *out)
{
	static const struct {
		const char *title;
		void (*print)(const json_t *run, bool verbose, FILE *out);
	} parts[PMUX_PARTS] = {
		[PMUX_PART_EVENTS] = { "Events", print_events },
		[PMUX_PART_SKID] = { "Skid of an overflow", print_skid },
		[PMUX_PART_SOURCES] = { "SPE's data sources", print_sources },
		[PMUX_PART_BIAS] = { "SPE's bias across a uniform loop", print_bias },
	};
	char *title = pmux_discover_core_title(run);

	pmux_print_line(out, PMUX_BOLD, "CPU %.0f: %s", pmux_json_real(run, "cpu"), title);
	free(title);
	print_caches(run, verbose, out);
	for (int i = 0; i < PMUX_PARTS; i++) {
		const json_t *problem = pmux_part_problem(run, i);

		if (!pmux_part_ran(run, i) && !problem)
			continue;
		fputc('\n', out);
		pmux_print_line(out, PMUX_BOLD, "%s", parts[i].title);
		if (problem)
			pmux_print_line(out, PMUX_YELLOW, "  Not measured: %s", pmux_json_word(problem, "cause"));
		else
			parts[i].print(run, verbose, out);
		if (pmux_json_get(problem, "cure"))
			pmux_print_line(out, PMUX_PLAIN, "  %s", pmux_json_get(problem, "cure"));
	}
}
