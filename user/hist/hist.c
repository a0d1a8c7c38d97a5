// SPDX-License-Identifier: GPL-2.0-only
/* Turns the sums of pmux_hist_collect() into sorted rows, with their percentiles or calls. */
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "profile/recording.h"
#include "util/alloc.h"
#include "util/compare.h"

/* The operations of one row that had one latency. */
struct latency_bucket {
	struct pmux_hist_entry *row;
	const struct pmux_hist_stat *stat;
	u16 latency;
};

static struct pmux_hist *event_of(const struct pmux_hists *hists, const u64 *key)
{
	return &hists->events[pmux_field_get(PMUX_HEAD_EVENT, key[0])];
}

static void add_words(u64 *stat, const struct pmux_hashmap *stats, size_t number)
{
	for (unsigned int word = 0; word < stats->entry_words - stats->key_words; word++)
		stat[word] += pmux_hashmap_values(stats, number)[word];
}

/* The entry of @rows for an entry of @by_latency. */
static size_t without_latency(struct pmux_hashmap *rows, const struct pmux_hashmap *by_latency,
			      size_t number)
{
	u64 key[1 + PMUX_MAX_KEYS];

	memcpy(key, pmux_hashmap_key(by_latency, number), rows->key_words * sizeof(*key));
	key[0] &= PMUX_HEAD_EVENT | PMUX_HEAD_HIDDEN;
	return pmux_hashmap_number(rows, key, rows->key_words);
}

static void join_latencies(struct pmux_hashmap *rows, const struct pmux_hashmap *by_latency)
{
	pmux_hashmap_init(rows, by_latency->key_words,
			  by_latency->entry_words - by_latency->key_words);
	for (size_t i = 0; i < by_latency->count; i++) {
		size_t row = without_latency(rows, by_latency, i);

		add_words(pmux_hashmap_values(rows, row), by_latency, i);
	}
}

static void sum_events(struct pmux_hists *hists, const struct pmux_hist_collect *collected)
{
	const struct pmux_hashmap *stats = &hists->stats;

	for (size_t i = 0; i < stats->count; i++) {
		const u64 *key = pmux_hashmap_key(stats, i);

		if (!(key[0] & PMUX_HEAD_HIDDEN))
			add_words((u64 *)event_of(hists, key)->stat, stats, i);
	}
	for (size_t i = 0; i < hists->nr_events; i++) {
		struct pmux_hist *event = &hists->events[i];

		event->samples = collected->seen[i][PMUX_SEEN_SAMPLES] ?: event->stat->samples;
		event->reached = collected->seen[i][PMUX_SEEN_REACHED] ?: event->stat->samples;
		event->period = collected->seen[i][PMUX_SEEN_PERIOD] ?: event->stat->period;
	}
}

static u64 total_of(const struct pmux_hist_options *options, const struct pmux_hist_stat *stat)
{
	return options->mode == PMUX_HIST_CHAINS ? stat->total_period : stat->period;
}

static u64 score_of(const struct pmux_hist_options *options, const struct pmux_hist_stat *stat)
{
	return options->by_total ? total_of(options, stat) : stat->period;
}

static bool is_below(double limit, u64 period, const struct pmux_hist *event)
{
	return limit > 0 && 100.0 * (double)period / (double)event->period < limit;
}

static unsigned int bits_of(u64 score)
{
	return score ? 64 - __builtin_clzll(score) : 0;
}

/* Most rows of a large report are never shown, so only those that may be are sorted. */
static void choose_rows(struct pmux_hists *hists)
{
	size_t (*by_bits)[65] = pmux_calloc(hists->nr_events, sizeof(*by_bits));
	size_t limit = hists->options.max_rows ?: SIZE_MAX;
	const struct pmux_hashmap *stats = &hists->stats;

	for (size_t i = 0; i < stats->count; i++) {
		const u64 *key = pmux_hashmap_key(stats, i);
		struct pmux_hist *event = event_of(hists, key);
		const struct pmux_hist_stat *stat = pmux_hist_stat_at(stats, i);
		unsigned int bits = bits_of(score_of(&hists->options, stat));
		size_t *surely_higher = by_bits[event - hists->events];

		if (key[0] & PMUX_HEAD_HIDDEN)
			continue;
		if (is_below(hists->options.row_limit, total_of(&hists->options, stat), event)) {
			event->rows_below_limit++;
			continue;
		}
		if (surely_higher[bits] >= limit) {
			event->rows_left_out++;
			continue;
		}
		*pmux_array_push(event->rows, event->nr_rows) =
			(struct pmux_hist_entry){ .key = key + 1, .stat = stat };
		while (bits--)
			surely_higher[bits]++;
	}
	free(by_bits);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct pmux_hist_options *options = context;
	const struct pmux_hist_entry *a = left, *b = right;

	return pmux_compare(score_of(options, b->stat), score_of(options, a->stat)) ?:
	       pmux_compare(total_of(options, b->stat), total_of(options, a->stat)) ?:
	       pmux_compare(b->stat->period, a->stat->period) ?:
	       pmux_compare(b->stat->samples, a->stat->samples) ?:
	       pmux_compare(b->stat->weight, a->stat->weight) ?:
	       pmux_sort_compare(&options->sort, a->key, b->key);
}

static void order_rows(struct pmux_hists *hists, struct pmux_hist *event)
{
	size_t kept = MIN(event->nr_rows, hists->options.max_rows ?: SIZE_MAX);

	if (event->nr_rows)
		qsort_r(event->rows, event->nr_rows, sizeof(*event->rows), compare_rows,
			&hists->options);
	event->rows_left_out += event->nr_rows - kept;
	event->nr_rows = kept;
}

/* For each entry of @hists->stats, its row or NULL. */
static struct pmux_hist_entry **index_rows(const struct pmux_hists *hists)
{
	const struct pmux_hashmap *stats = &hists->stats;
	struct pmux_hist_entry **index = pmux_calloc(stats->count, sizeof(*index));

	for (size_t event = 0; event < hists->nr_events; event++) {
		for (size_t i = 0; i < hists->events[event].nr_rows; i++) {
			struct pmux_hist_entry *row = &hists->events[event].rows[i];

			index[(row->key - stats->entries) / stats->entry_words] = row;
		}
	}
	return index;
}

static int compare_buckets(const void *left, const void *right)
{
	const struct latency_bucket *a = left, *b = right;

	return pmux_compare(pmux_word_of(a->row), pmux_word_of(b->row)) ?:
	       pmux_compare(a->latency, b->latency);
}

/* Nearest-rank percentiles. @below is how many of the row's samples have a lower latency. */
static void update_percentiles(const struct latency_bucket *bucket, u64 below)
{
	static const unsigned int percent[] = { [PMUX_MEDIAN] = 50, [PMUX_P99] = 99 };
	u64 samples = bucket->stat->samples;

	for (int i = 0; i < PMUX_PERCENTILES; i++)
		if (100 * below < percent[i] * bucket->row->timed)
			bucket->row->latency[i] = (struct pmux_latency){
				.total = bucket->latency,
				.issue = (bucket->stat->issue + samples / 2) / samples,
				.translation = (bucket->stat->translation + samples / 2) / samples,
			};
}

static void find_percentiles(struct pmux_hists *hists, const struct pmux_hashmap *by_latency)
{
	struct pmux_hist_entry **rows = index_rows(hists);
	struct latency_bucket *buckets = NULL;
	size_t count = 0;
	u64 below = 0;

	for (size_t i = 0; i < by_latency->count; i++) {
		u64 head = *pmux_hashmap_key(by_latency, i);
		struct latency_bucket bucket = {
			.row = rows[without_latency(&hists->stats, by_latency, i)],
			.stat = pmux_hist_stat_at(by_latency, i),
			.latency = pmux_field_get(PMUX_HEAD_LATENCY, head),
		};

		if (bucket.row && (head & PMUX_HEAD_TIMED)) {
			bucket.row->timed += bucket.stat->samples;
			*pmux_array_push(buckets, count) = bucket;
		}
	}
	if (count)
		qsort(buckets, count, sizeof(*buckets), compare_buckets);
	for (size_t i = 0; i < count; i++) {
		below = i && buckets[i].row == buckets[i - 1].row ?
			below + buckets[i - 1].stat->samples : 0;
		update_percentiles(&buckets[i], below);
	}
	free(buckets);
	free(rows);
}

static int compare_calls(const void *left, const void *right, void *sort)
{
	const struct pmux_call *a = left, *b = right;

	return pmux_compare(b->period, a->period) ?: pmux_sort_compare(sort, a->key, b->key);
}

static void add_call(struct pmux_hist_entry *row, int direction, const u64 *other, const u64 *call)
{
	if (row)
		*pmux_array_push(row->calls[direction].list, row->calls[direction].count) =
			(struct pmux_call){ other + 1, call[PMUX_CALL_SAMPLES],
					    call[PMUX_CALL_PERIOD] };
}

static void find_calls(struct pmux_hists *hists, const struct pmux_hashmap *calls)
{
	const struct pmux_hashmap *stats = &hists->stats;
	struct pmux_hist_entry **rows = index_rows(hists);

	for (size_t i = 0; i < stats->count; i++)
		if (rows[i])
			rows[i]->calls = pmux_calloc(PMUX_DIRECTIONS, sizeof(*rows[i]->calls));
	for (size_t i = 0; i < calls->count; i++) {
		u64 caller = pmux_hashmap_key(calls, i)[0], callee = pmux_hashmap_key(calls, i)[1];
		const u64 *call = pmux_hashmap_values(calls, i);

		if (is_below(hists->options.call_limit, call[PMUX_CALL_PERIOD],
			     event_of(hists, pmux_hashmap_key(stats, caller))))
			continue;
		add_call(rows[callee], PMUX_CALLERS, pmux_hashmap_key(stats, caller), call);
		add_call(rows[caller], PMUX_CALLEES, pmux_hashmap_key(stats, callee), call);
	}
	for (size_t i = 0; i < stats->count; i++)
		for (int way = 0; rows[i] && way < PMUX_DIRECTIONS; way++)
			if (rows[i]->calls[way].count)
				qsort_r(rows[i]->calls[way].list, rows[i]->calls[way].count,
					sizeof(struct pmux_call), compare_calls,
					&hists->options.sort);
	free(rows);
}

void pmux_hists_build(struct pmux_recording *recording, const struct pmux_hist_options *options,
		      struct pmux_hists *hists)
{
	const struct pmux_perf_events *events = &recording->file.events;
	unsigned int counted = recording->totals_before.count ?
		MIN(events->count, PMUX_MAX_COUNTED) : 0;
	struct pmux_hist_collect collected = pmux_hist_collect(recording, options, counted);

	*hists = (struct pmux_hists){
		.options = *options,
		.events = pmux_calloc(events->count, sizeof(*hists->events)),
		.nr_events = events->count,
		.counted = counted,
	};
	if (options->mode == PMUX_HIST_MEMORY) {
		join_latencies(&hists->stats, &collected.stats);
	} else {
		hists->stats = collected.stats;
		collected.stats = (struct pmux_hashmap){};
	}
	for (size_t i = 0; i < events->count; i++) {
		hists->events[i].event = events->list[i];
		hists->events[i].stat = pmux_calloc(1, sizeof(struct pmux_hist_stat) +
						       counted * sizeof(u64));
	}
	sum_events(hists, &collected);
	choose_rows(hists);
	for (size_t i = 0; i < events->count; i++)
		order_rows(hists, &hists->events[i]);
	if (options->mode == PMUX_HIST_MEMORY)
		find_percentiles(hists, &collected.stats);
	if (options->mode == PMUX_HIST_CHAINS && options->calls)
		find_calls(hists, &collected.calls);
	if (options->tree)
		hists->tree = collected.tree ? pmux_calltree_finish(recording, collected.tree) :
					       pmux_calltree_build(recording, options->tree_order);
	pmux_hist_collect_free(&collected);
}

void pmux_hists_free(struct pmux_hists *hists)
{
	for (size_t i = 0; i < hists->nr_events; i++) {
		struct pmux_hist *event = &hists->events[i];

		for (struct pmux_hist_entry *row = event->rows; event->nr_rows--; row++) {
			for (int way = 0; row->calls && way < PMUX_DIRECTIONS; way++)
				free(row->calls[way].list);
			free(row->calls);
		}
		free(event->rows);
		free(event->stat);
	}
	free(hists->events);
	free(hists->tree.nodes);
	pmux_hashmap_free(&hists->stats);
}
