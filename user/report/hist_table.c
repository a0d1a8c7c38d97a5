// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "report/hist_table.h"
#include "util/alloc.h"

void pmux_sort_columns(const struct pmux_sort *sort, struct pmux_table *table)
{
	for (unsigned int i = 0; i < sort->count; i++)
		pmux_table_column(table, sort->keys[i]->name, sort->keys[i]->title);
}

static void location_cell(struct pmux_table *table, struct pmux_resolver *resolver,
			  const struct pmux_map *map, u64 address)
{
	const struct pmux_sym *function = pmux_resolve_function(resolver, map, address);
	char *text = NULL;

	if (map)
		text = pmux_format("%s+0x%" PRIx64, function->name,
				   pmux_offset_in_function(function, map, address));
	pmux_table_function(table, text);
	free(text);
}

static void function_cell(struct pmux_table *table, const struct pmux_sym *function)
{
	char *text = pmux_format("%s%s", function->name, function->inlined ? PMUX_INLINED : "");

	pmux_table_function(table, text);
	free(text);
}

static void number_cell(struct pmux_table *table, enum pmux_key_kind kind, u64 word)
{
	if (word == PMUX_NO_VALUE)
		pmux_table_absent(table);
	else if (kind == PMUX_KEY_ID)
		pmux_table_id(table, (s64)word);
	else if (kind == PMUX_KEY_ADDRESS)
		pmux_table_address(table, word);
	else
		pmux_table_bool(table, word);
}

void pmux_sort_cells(const struct pmux_sort *sort, const u64 *words,
		     struct pmux_resolver *resolver, struct pmux_table *table)
{
	for (unsigned int i = 0; i < sort->count; i++) {
		enum pmux_key_kind kind = sort->keys[i]->kind;
		const void *pointer = pmux_pointer_of(words[i]);

		if (kind == PMUX_KEY_SOURCE && pmux_is_unnamed_source(words[i]))
			pmux_table_textf(table, PMUX_UNNAMED_SOURCE, (u16)words[i]);
		else if (kind == PMUX_KEY_SOURCE || kind == PMUX_KEY_WORD)
			pmux_table_text(table, pointer);
		else if (kind == PMUX_KEY_NAME)
			pmux_table_text(table, pointer ?: PMUX_UNKNOWN);
		else if (kind == PMUX_KEY_FUNCTION)
			function_cell(table, pointer);
		else if (kind == PMUX_KEY_LOCATION)
			location_cell(table, resolver, pointer, words[i - 1]);
		else
			number_cell(table, kind, words[i]);
	}
}

static bool weighs_latency(const struct pmux_perf_event *event)
{
	return event->spe || (event->attr.sample_type & PERF_SAMPLE_WEIGHT_TYPE);
}

/* Where the weight is the period, its share would repeat the row's. */
static const char *weight_title(const struct pmux_hists *hists,
				const struct pmux_perf_event *event)
{
	if (hists->options.mode == PMUX_HIST_BRANCHES)
		return NULL;
	return weighs_latency(event) ? "Of latency" : NULL;
}

static void latency_columns(struct pmux_table *table)
{
	static const char *const columns[][2] = {
		{ "lat_median", "Median" }, { "lat_median_issue", NULL },
		{ "lat_median_xlat", NULL }, { "lat_median_rest", NULL },
		{ NULL, "Issue+xlat+rest" },
		{ "lat_p99", "P99" }, { "lat_p99_issue", NULL },
		{ "lat_p99_xlat", NULL }, { "lat_p99_rest", NULL }, { NULL, "Issue+xlat+rest" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		pmux_table_column(table, columns[i][0], columns[i][1]);
}

static void count_if(struct pmux_table *table, bool known, u64 count)
{
	if (known)
		pmux_table_count(table, count);
	else
		pmux_table_absent(table);
}

static void latency_cells(struct pmux_table *table, const struct pmux_hist *event,
			  const struct pmux_hist_entry *row)
{
	bool split = row->timed && (event->stat->issue || event->stat->translation);

	for (int i = 0; i < PMUX_PERCENTILES; i++) {
		const struct pmux_latency *latency = &row->latency[i];
		/* Counters saturate one by one, so the parts can exceed the whole. */
		int rest = MAX(latency->total - latency->issue - latency->translation, 0);

		count_if(table, row->timed, latency->total);
		count_if(table, split, latency->issue);
		count_if(table, split, latency->translation);
		count_if(table, split, rest);
		if (split)
			pmux_table_textf(table, "%u+%u+%d", latency->issue, latency->translation,
					 rest);
		else
			pmux_table_absent(table);
	}
}

static bool is_counted(const struct pmux_hists *hists, unsigned int index)
{
	for (size_t i = 0; i < hists->nr_events; i++)
		if (hists->events[i].stat->counts[index])
			return true;
	return false;
}

static u64 add_columns(const struct pmux_hists *hists, const struct pmux_hist *event,
		       struct pmux_table *table)
{
	enum pmux_hist_mode mode = hists->options.mode;
	u64 counted = 0;

	if (mode == PMUX_HIST_CHAINS) {
		pmux_table_column(table, "total_percent", "Total");
		pmux_table_column(table, "total", NULL);
	}
	pmux_table_column(table, "percent", mode == PMUX_HIST_CHAINS ? "Self" : "Share");
	pmux_table_column(table, "samples", mode == PMUX_HIST_BRANCHES ? "Branches" : "Samples");
	pmux_table_column(table, "weight_percent", weight_title(hists, event->event));
	pmux_table_column(table, "weight", NULL);
	if (mode == PMUX_HIST_BRANCHES) {
		pmux_table_column(table, "mispredicted", NULL);
		pmux_table_column(table, "mispredict_percent", "Mispredicted");
	} else if (mode == PMUX_HIST_MEMORY) {
		latency_columns(table);
	}
	for (unsigned int i = 0; i < hists->counted; i++) {
		const char *name = hists->events[i].event->name;
		char *key;

		if (!is_counted(hists, i))
			continue;
		key = pmux_format("count:%s", name);
		pmux_table_column(table, key, name);
		free(key);
		counted |= BIT_ULL(i);
	}
	pmux_table_column(table, "period", event->event->off_cpu ? "Nanoseconds" : NULL);
	if (mode == PMUX_HIST_CHAINS)
		pmux_table_column(table, "total_period", NULL);
	pmux_sort_columns(&hists->options.sort, table);
	return counted;
}

static void add_stat_cells(enum pmux_hist_mode mode, const struct pmux_hist *event,
			   const struct pmux_hist_entry *row, struct pmux_table *table)
{
	const struct pmux_hist_stat *stat = row->stat;

	if (mode == PMUX_HIST_CHAINS) {
		pmux_table_percent(table, stat->total_period, event->period);
		pmux_table_count(table, stat->total);
	}
	pmux_table_percent(table, stat->period, event->period);
	pmux_table_count(table, stat->samples);
	pmux_table_percent(table, stat->weight, event->stat->weight);
	pmux_table_count(table, stat->weight);
	if (mode == PMUX_HIST_BRANCHES) {
		count_if(table, stat->predictions, stat->mispredicted);
		pmux_table_percent(table, stat->mispredicted, stat->predictions);
	} else if (mode == PMUX_HIST_MEMORY) {
		latency_cells(table, event, row);
	}
}

void pmux_hist_table(const struct pmux_hists *hists, const struct pmux_hist *event,
		     struct pmux_resolver *resolver, struct pmux_table *table)
{
	u64 counted = add_columns(hists, event, table);

	pmux_array_for_each(row, event->rows, event->nr_rows) {
		add_stat_cells(hists->options.mode, event, row, table);
		for (unsigned int i = 0; i < hists->counted; i++)
			if (counted & BIT_ULL(i))
				count_if(table, event->stat->counts[i], row->stat->counts[i]);
		pmux_table_count(table, row->stat->period);
		if (hists->options.mode == PMUX_HIST_CHAINS)
			pmux_table_count(table, row->stat->total_period);
		pmux_sort_cells(&hists->options.sort, row->key, resolver, table);
	}
}

void pmux_hist_calls_table(const struct pmux_hists *hists, const struct pmux_hist_entry *row,
			   int direction, struct pmux_resolver *resolver, struct pmux_table *table)
{
	const struct pmux_calls *calls = &row->calls[direction];

	pmux_table_column(table, NULL, "Direction");
	pmux_table_column(table, "percent", "Share");
	pmux_table_column(table, "samples", "Samples");
	pmux_table_column(table, "period", NULL);
	pmux_sort_columns(&hists->options.sort, table);
	for (size_t i = 0; i < calls->count; i++) {
		pmux_table_text(table, direction == PMUX_CALLERS ? "called by" : "calls    ");
		pmux_table_percent(table, calls->list[i].period, row->stat->total_period);
		pmux_table_count(table, calls->list[i].samples);
		pmux_table_count(table, calls->list[i].period);
		pmux_sort_cells(&hists->options.sort, calls->list[i].key, resolver, table);
	}
}
