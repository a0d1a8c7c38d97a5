// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "profile/for_each.h"
#include "profile/recording.h"
#include "report/charts.h"
#include "util/alloc.h"
#include "util/compare.h"

#define SLICES		100
#define SERIES_NAMED	6

/* The key of both hashmaps: an event, a function or data source, and a time slice or latency. */
enum { KEY_EVENT, KEY_WHAT, KEY_BUCKET, KEY_WORDS, ENTRY_SUM = KEY_WORDS };

struct chart_worker {
	struct pmux_charts charts;
	struct pmux_hashmap sources;	/* (name or 0, code) -> the interned name */
};

static void init_hashmaps(struct pmux_charts *charts)
{
	pmux_hashmap_init(&charts->slices, KEY_WORDS, 1);
	pmux_hashmap_init(&charts->latencies, KEY_WORDS, 1);
}

void pmux_charts_free(struct pmux_charts *charts)
{
	pmux_hashmap_free(&charts->slices);
	pmux_hashmap_free(&charts->latencies);
}

static void *start_thread(void *context)
{
	struct chart_worker *thread = pmux_calloc(1, sizeof(*thread));

	thread->charts = *(struct pmux_charts *)context;
	init_hashmaps(&thread->charts);
	pmux_hashmap_init(&thread->sources, 2, 1);
	return thread;
}

static u64 source_of(struct chart_worker *thread, const struct pmux_sample *sample)
{
	char text[PMUX_SOURCE_NAME_SIZE];
	const char *name = pmux_sample_source_name(sample, text);
	u64 key[] = { name == text ? 0 : pmux_word_of(name), sample->hw.source };
	u64 *copy = pmux_hashmap_at(&thread->sources, key);

	if (!*copy)
		*copy = pmux_word_of(pmux_intern_string(&thread->charts.recording->intern,
							pmux_strdup(name)));
	return *copy;
}

static u64 slice_of(const struct pmux_charts *charts, u64 time)
{
	return (time - charts->first) / ((charts->last - charts->first) / SLICES + 1);
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	u64 key[KEY_WORDS] = { pmux_word_of(sample->event) };
	struct chart_worker *thread = state;

	if (sample->timed) {
		key[KEY_WHAT] = pmux_word_of(pmux_resolve_function(resolver, sample->map, hw->pc));
		key[KEY_BUCKET] = slice_of(&thread->charts, sample->time);
		*pmux_hashmap_at(&thread->charts.slices, key) += pmux_sample_period(sample);
	}
	if ((hw->has & PMUX_HAS_LAT_TOTAL) && (hw->op == PMUX_OP_LOAD || hw->op == PMUX_OP_STORE)) {
		key[KEY_WHAT] = source_of(thread, sample);
		key[KEY_BUCKET] = hw->lat_total;
		++*pmux_hashmap_at(&thread->charts.latencies, key);
	}
}

static void finish_thread(void *context, void *state)
{
	struct pmux_charts *charts = context;
	struct chart_worker *thread = state;

	pmux_hashmap_merge(&charts->slices, &thread->charts.slices);
	pmux_hashmap_merge(&charts->latencies, &thread->charts.latencies);
	pmux_charts_free(&thread->charts);
	pmux_hashmap_free(&thread->sources);
	free(thread);
}

struct pmux_charts pmux_charts_gather(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
	};
	struct pmux_charts charts = { .recording = recording };

	charts.timed = pmux_samples_time_range(recording, &charts.first, &charts.last);
	init_hashmaps(&charts);
	pmux_for_each_sample(recording, &ops, &charts);
	return charts;
}

static json_t *counts_json(const u64 *counts, size_t length)
{
	json_t *array = json_array();

	for (size_t i = 0; i < length; i++)
		json_array_append_new(array, pmux_json_count(counts[i]));
	return array;
}

/* How often samples were lost or throttled in each slice. */
static json_t *losses_json(const struct pmux_charts *charts)
{
	const struct pmux_recording *recording = charts->recording;
	u64 losses[SLICES] = {};

	for (size_t i = 0; i < recording->nr_non_samples; i++) {
		const struct pmux_non_sample *non_sample = &recording->non_samples[i];
		u64 time = non_sample->origin.time;

		if (non_sample->type != PERF_RECORD_EXIT &&
		    non_sample->type != PERF_RECORD_UNTHROTTLE &&
		    non_sample->origin.timed && time >= charts->first && time <= charts->last)
			losses[slice_of(charts, time)]++;
	}
	return counts_json(losses, SLICES);
}

json_t *pmux_charts_activity(const struct pmux_charts *charts, const struct pmux_insn_hist *hist,
			     size_t count)
{
	size_t named = MIN(count, SERIES_NAMED);
	u64 periods[SERIES_NAMED + 1][SLICES] = {};
	bool any = false;
	json_t *series;

	for (size_t i = 0; i < charts->slices.count; i++) {
		const u64 *entry = pmux_hashmap_key(&charts->slices, i);
		size_t which = 0;

		if (entry[KEY_EVENT] != pmux_word_of(hist->event))
			continue;
		while (which < named && entry[KEY_WHAT] != pmux_word_of(hist[which].function))
			which++;
		periods[which][entry[KEY_BUCKET]] += entry[ENTRY_SUM];
		any = true;
	}
	if (!any)
		return NULL;
	series = json_array();
	for (size_t i = 0; i < MIN(count, named + 1); i++)
		json_array_append_new(series, json_pack("{so* so}",
			"name", i < named ? pmux_json_text(hist[i].function->name) : NULL,
			"periods", counts_json(periods[i], SLICES)));
	return json_pack("{so so so}", "nanoseconds", pmux_json_count(charts->last - charts->first),
			 "series", series, "losses", losses_json(charts));
}

static int compare_latencies(const void *left, const void *right)
{
	const u64 *a = *(const u64 * const *)left, *b = *(const u64 * const *)right;

	return strcmp(pmux_pointer_of(a[KEY_WHAT]), pmux_pointer_of(b[KEY_WHAT])) ?:
	       pmux_compare(a[KEY_BUCKET], b[KEY_BUCKET]);
}

json_t *pmux_charts_latency(const struct pmux_charts *charts, const struct pmux_perf_event *event)
{
	const u64 **entries = pmux_calloc(charts->latencies.count, sizeof(*entries));
	json_t *sources = json_array(), *cycles = NULL, *samples = NULL;
	size_t count = 0;

	for (size_t i = 0; i < charts->latencies.count; i++)
		if (pmux_hashmap_key(&charts->latencies, i)[KEY_EVENT] == pmux_word_of(event))
			entries[count++] = pmux_hashmap_key(&charts->latencies, i);
	qsort(entries, count, sizeof(*entries), compare_latencies);
	for (size_t i = 0; i < count; i++) {
		if (!i || entries[i][KEY_WHAT] != entries[i - 1][KEY_WHAT]) {
			cycles = json_array();
			samples = json_array();
			json_array_append_new(sources, json_pack("{so so so}",
				"name", pmux_json_text(pmux_pointer_of(entries[i][KEY_WHAT])),
				"cycles", cycles, "samples", samples));
		}
		json_array_append_new(cycles, pmux_json_count(entries[i][KEY_BUCKET]));
		json_array_append_new(samples, pmux_json_count(entries[i][ENTRY_SUM]));
	}
	free(entries);
	return sources;
}
