// SPDX-License-Identifier: GPL-2.0-only
/* From the walk's sums to rows in order, with their percentiles or their calls. */
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "profile/recording.h"
#include "util/alloc.h"
#include "util/compare.h"

/* The operations of one row that had one latency. */
struct step {
	struct pmux_hist_entry *row;
	const struct pmux_hist_stat *sums;
	u16 latency;
};

static struct pmux_hist *event_of(const struct pmux_hists *ranking, const u64 *key)
{
	return &ranking->events[pmux_field_get(PMUX_HEAD_EVENT, key[0])];
}

static void add_words(u64 *sums, const struct pmux_hashmap *tally, size_t number)
{
	for (unsigned int word = 0; word < tally->entry_words - tally->key_words; word++)
		sums[word] += pmux_hashmap_values(tally, number)[word];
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
	pmux_hashmap_init(rows, by_latency->key_words, by_latency->entry_words - by_latency->key_words);
	for (size_t i = 0; i < by_latency->count; i++) {
		size_t row = without_latency(rows, by_latency, i);

		add_words(pmux_hashmap_values(rows, row), by_latency, i);
	}
}

static void sum_events(struct pmux_hists *ranking, const struct pmux_hist_collect *walked)
{
	const struct pmux_hashmap *tally = &ranking->tally;

	for (size_t i = 0; i < tally->count; i++) {
		const u64 *key = pmux_hashmap_key(tally, i);

		if (!(key[0] & PMUX_HEAD_HIDDEN))
			add_words((u64 *)event_of(ranking, key)->sums, tally, i);
	}
	for (size_t i = 0; i < ranking->event_count; i++) {
		struct pmux_hist *event = &ranking->events[i];

		event->samples = walked->seen[i][PMUX_SEEN_SAMPLES] ?: event->sums->samples;
		event->reached = walked->seen[i][PMUX_SEEN_REACHED] ?: event->sums->samples;
		event->period = walked->seen[i][PMUX_SEEN_PERIOD] ?: event->sums->period;
	}
}

static u64 total_of(const struct pmux_hist_options *options, const struct pmux_hist_stat *sums)
{
	return options->mode == PMUX_HIST_CHAINS ? sums->total_period : sums->period;
}

static u64 score_of(const struct pmux_hist_options *options, const struct pmux_hist_stat *sums)
{
	return options->by_total ? total_of(options, sums) : sums->period;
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
static void choose_rows(struct pmux_hists *ranking)
{
	size_t (*by_bits)[65] = pmux_calloc(ranking->event_count, sizeof(*by_bits));
	size_t most = ranking->options.most_rows ?: SIZE_MAX;
	const struct pmux_hashmap *tally = &ranking->tally;

	for (size_t i = 0; i < tally->count; i++) {
		const u64 *key = pmux_hashmap_key(tally, i);
		struct pmux_hist *event = event_of(ranking, key);
		const struct pmux_hist_stat *sums = pmux_hist_stat_at(tally, i);
		unsigned int bits = bits_of(score_of(&ranking->options, sums));
		size_t *surely_higher = by_bits[event - ranking->events];

		if (key[0] & PMUX_HEAD_HIDDEN)
			continue;
		if (is_below(ranking->options.row_limit, total_of(&ranking->options, sums), event)) {
			event->rows_below_limit++;
			continue;
		}
		if (surely_higher[bits] >= most) {
			event->rows_left_out++;
			continue;
		}
		*pmux_array_push(event->rows, event->row_count) =
			(struct pmux_hist_entry){ .key = key + 1, .sums = sums };
		while (bits--)
			surely_higher[bits]++;
	}
	free(by_bits);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct pmux_hist_options *options = context;
	const struct pmux_hist_entry *a = left, *b = right;

	return pmux_compare(score_of(options, b->sums), score_of(options, a->sums)) ?:
	       pmux_compare(total_of(options, b->sums), total_of(options, a->sums)) ?:
	       pmux_compare(b->sums->period, a->sums->period) ?:
	       pmux_compare(b->sums->samples, a->sums->samples) ?:
	       pmux_compare(b->sums->weight, a->sums->weight) ?:
	       pmux_sort_compare(&options->sort, a->key, b->key);
}

static void order_rows(struct pmux_hists *ranking, struct pmux_hist *event)
{
	size_t kept = MIN(event->row_count, ranking->options.most_rows ?: SIZE_MAX);

	if (event->row_count)
		qsort_r(event->rows, event->row_count, sizeof(*event->rows), compare_rows,
			&ranking->options);
	event->rows_left_out += event->row_count - kept;
	event->row_count = kept;
}

/* For each entry of the tally, its row or NULL. */
static struct pmux_hist_entry **index_rows(const struct pmux_hists *ranking)
{
	const struct pmux_hashmap *tally = &ranking->tally;
	struct pmux_hist_entry **index = pmux_calloc(tally->count, sizeof(*index));

	for (size_t event = 0; event < ranking->event_count; event++) {
		for (size_t i = 0; i < ranking->events[event].row_count; i++) {
			struct pmux_hist_entry *row = &ranking->events[event].rows[i];

			index[(row->key - tally->entries) / tally->entry_words] = row;
		}
	}
	return index;
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return pmux_compare(pmux_word_of(a->row), pmux_word_of(b->row)) ?:
	       pmux_compare(a->latency, b->latency);
}

/* By nearest rank: the least latency that so many in a hundred do not exceed. */
static void climb(const struct step *step, u64 below)
{
	static const unsigned int percent[] = { [PMUX_MEDIAN] = 50, [PMUX_P99] = 99 };
	u64 samples = step->sums->samples;

	for (int i = 0; i < PMUX_PERCENTILES; i++)
		if (100 * below < percent[i] * step->row->timed)
			step->row->latency[i] = (struct pmux_latency){
				.total = step->latency,
				.issue = (step->sums->issue + samples / 2) / samples,
				.translation = (step->sums->translation + samples / 2) / samples,
			};
}

static void find_percentiles(struct pmux_hists *ranking, const struct pmux_hashmap *by_latency)
{
	struct pmux_hist_entry **rows = index_rows(ranking);
	struct step *steps = NULL;
	size_t count = 0;
	u64 below = 0;

	for (size_t i = 0; i < by_latency->count; i++) {
		u64 head = *pmux_hashmap_key(by_latency, i);
		struct step step = {
			.row = rows[without_latency(&ranking->tally, by_latency, i)],
			.sums = pmux_hist_stat_at(by_latency, i),
			.latency = pmux_field_get(PMUX_HEAD_LATENCY, head),
		};

		if (step.row && (head & PMUX_HEAD_TIMED)) {
			step.row->timed += step.sums->samples;
			*pmux_array_push(steps, count) = step;
		}
	}
	if (count)
		qsort(steps, count, sizeof(*steps), compare_steps);
	for (size_t i = 0; i < count; i++) {
		below = i && steps[i].row == steps[i - 1].row ? below + steps[i - 1].sums->samples : 0;
		climb(&steps[i], below);
	}
	free(steps);
	free(rows);
}

static int compare_calls(const void *left, const void *right, void *sort)
{
	const struct pmux_call *a = left, *b = right;

	return pmux_compare(b->period, a->period) ?: pmux_sort_compare(sort, a->key, b->key);
}

static void add_call(struct pmux_hist_entry *row, int direction, const u64 *other, const u64 *sums)
{
	if (row)
		*pmux_array_push(row->calls[direction].list, row->calls[direction].count) =
			(struct pmux_call){ other + 1, sums[PMUX_CALL_SAMPLES], sums[PMUX_CALL_PERIOD] };
}

static void find_calls(struct pmux_hists *ranking, const struct pmux_hashmap *calls)
{
	const struct pmux_hashmap *tally = &ranking->tally;
	struct pmux_hist_entry **rows = index_rows(ranking);

	for (size_t i = 0; i < tally->count; i++)
		if (rows[i])
			rows[i]->calls = pmux_calloc(PMUX_DIRECTIONS, sizeof(*rows[i]->calls));
	for (size_t i = 0; i < calls->count; i++) {
		u64 caller = pmux_hashmap_key(calls, i)[0], callee = pmux_hashmap_key(calls, i)[1];
		const u64 *sums = pmux_hashmap_values(calls, i);

		if (is_below(ranking->options.call_limit, sums[PMUX_CALL_PERIOD],
			     event_of(ranking, pmux_hashmap_key(tally, caller))))
			continue;
		add_call(rows[callee], PMUX_CALLERS, pmux_hashmap_key(tally, caller), sums);
		add_call(rows[caller], PMUX_CALLEES, pmux_hashmap_key(tally, callee), sums);
	}
	for (size_t i = 0; i < tally->count; i++)
		for (int way = 0; rows[i] && way < PMUX_DIRECTIONS; way++)
			if (rows[i]->calls[way].count)
				qsort_r(rows[i]->calls[way].list, rows[i]->calls[way].count,
					sizeof(struct pmux_call), compare_calls,
					&ranking->options.sort);
	free(rows);
}

void pmux_hists_build(struct pmux_recording *recording, const struct pmux_hist_options *options,
		      struct pmux_hists *ranking)
{
	const struct pmux_perf_events *events = &recording->file.events;
	unsigned int counted = recording->totals_before.count ? MIN(events->count, PMUX_MAX_COUNTED) : 0;
	struct pmux_hist_collect tally = pmux_hist_collect(recording, options, counted);

	*ranking = (struct pmux_hists){
		.options = *options,
		.events = pmux_calloc(events->count, sizeof(*ranking->events)),
		.event_count = events->count,
		.counted = counted,
	};
	if (options->mode == PMUX_HIST_MEMORY) {
		join_latencies(&ranking->tally, &tally.sums);
	} else {
		ranking->tally = tally.sums;
		tally.sums = (struct pmux_hashmap){};
	}
	for (size_t i = 0; i < events->count; i++) {
		ranking->events[i].event = events->list[i];
		ranking->events[i].sums = pmux_calloc(1, sizeof(struct pmux_hist_stat) +
							 counted * sizeof(u64));
	}
	sum_events(ranking, &tally);
	choose_rows(ranking);
	for (size_t i = 0; i < events->count; i++)
		order_rows(ranking, &ranking->events[i]);
	if (options->mode == PMUX_HIST_MEMORY)
		find_percentiles(ranking, &tally.sums);
	if (options->mode == PMUX_HIST_CHAINS && options->calls)
		find_calls(ranking, &tally.calls);
	pmux_hist_collect_free(&tally);
}

void pmux_hists_free(struct pmux_hists *ranking)
{
	for (size_t i = 0; i < ranking->event_count; i++) {
		struct pmux_hist *event = &ranking->events[i];

		for (struct pmux_hist_entry *row = event->rows; event->row_count--; row++) {
			for (int way = 0; row->calls && way < PMUX_DIRECTIONS; way++)
				free(row->calls[way].list);
			free(row->calls);
		}
		free(event->rows);
		free(event->sums);
	}
	free(ranking->events);
	pmux_hashmap_free(&ranking->tally);
}
