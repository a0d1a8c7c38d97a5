// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "diff/recordings.h"
#include "hist/hist_collect.h"
#include "report/hist_table.h"
#include "util/alloc.h"

/* With fewer samples in the two together, even all on one side is within the noise. */
#define LEAST_SAMPLES	8

enum side { OLD, NEW, SIDES };

struct sum {
	double samples, count;
	double squares;			/* of the periods, which is the variance of @count */
};

struct row {
	char *key;			/* its labels, as text */
	size_t label;
	struct sum sums[SIDES];
};

struct pairing {
	const struct pmux_sort *sort;
	struct pmux_recording *recordings[SIDES];
	struct pmux_hist_collect collected[SIDES];

	/* Of the event in hand. */
	struct pmux_compared *compared;
	void *tree;			/* of its rows, by their keys */
	struct row **rows, total;
	size_t nr_rows;
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->key, ((const struct row *)b)->key);
}

/* Code moves from build to build, so an instruction goes by its function and its offset there. */
static bool is_replaced_by_location(const struct pmux_sort *sort, const u64 *words, unsigned int i)
{
	return i + 1 < sort->count && sort->keys[i + 1]->kind == PMUX_KEY_LOCATION && words[i + 1];
}

static char *key_of(const struct pmux_sort *sort, const u64 *words, const struct pmux_table *labels)
{
	struct pmux_buffer key = {};

	for (unsigned int i = 0; i < sort->count; i++) {
		const struct pmux_cell *cell = pmux_table_cell(labels, pmux_table_rows(labels) - 1, i);

		if (cell->type == PMUX_CELL_TEXT)
			pmux_buffer_json(&key, pmux_cell_text(labels, cell));
		else if (cell->type != PMUX_CELL_ABSENT && !is_replaced_by_location(sort, words, i))
			pmux_buffer_hex(&key, cell->number);
		pmux_buffer_putc(&key, ',');
	}
	pmux_buffer_putc(&key, '\0');
	return key.data;
}

static struct row *row_of(struct pairing *pairing, struct pmux_resolver *resolver, const u64 *words)
{
	struct pmux_table *labels = &pairing->compared->labels;
	struct row *row = pmux_calloc(1, sizeof(*row)), **known;
	size_t text_before = labels->strings.length;

	row->label = pmux_table_rows(labels);
	pmux_sort_cells(pairing->sort, words, resolver, labels);
	row->key = key_of(pairing->sort, words, labels);
	known = tfind(row, &pairing->tree, compare_keys);
	if (!known) {
		tsearch(row, &pairing->tree, compare_keys);
		return *pmux_array_push(pairing->rows, pairing->nr_rows) = row;
	}
	labels->nr_cells -= labels->nr_columns;
	labels->strings.length = text_before;
	free(row->key);
	free(row);
	return *known;
}

static void add_sum(struct sum *sum, double samples, double count)
{
	sum->samples += samples;
	sum->count += count;
	sum->squares += count * count / samples;
}

static void add_side(struct pairing *pairing, enum side side, const struct pmux_perf_event *event)
{
	struct pmux_resolver *resolver = pmux_resolver_new(pairing->recordings[side]);
	const struct pmux_hashmap *stats = &pairing->collected[side].stats;

	for (size_t i = 0; i < stats->count; i++) {
		const struct pmux_hist_stat *stat = pmux_hist_stat_at(stats, i);
		const u64 *key = pmux_hashmap_key(stats, i);
		double count = (double)stat->period * (double)pmux_diff_scale(event);

		if (pmux_field_get(PMUX_HEAD_EVENT, key[0]) != event->index || !stat->samples)
			continue;
		add_sum(&row_of(pairing, resolver, key + 1)->sums[side], (double)stat->samples, count);
		add_sum(&pairing->total.sums[side], (double)stat->samples, count);
	}
	pmux_resolver_free(resolver);
}

/* What one sample stands for. A row with few samples may have missed the large ones. */
static double weight_of(const struct sum *row, const struct sum *total)
{
	return fmax(row->count > 0 ? row->squares / row->count : 0,
		    total->count > 0 ? total->squares / total->count : 0);
}

/*
 * Samples fall at random, so a count's variance is its true value times the weight of a sample. If
 * nothing has changed, both sides have one true value, which both of them help to estimate.
 */
static struct pmux_change change_of(const struct row *row, const struct row *total)
{
	const struct sum *old = &row->sums[OLD], *new = &row->sums[NEW];
	double old_weight = weight_of(old, &total->sums[OLD]);
	double new_weight = weight_of(new, &total->sums[NEW]);

	return (struct pmux_change){
		.old = old->count,
		.new = new->count,
		.variance = old->count * (new_weight ?: old_weight) +
			    new->count * (old_weight ?: new_weight),
		.freedom = INFINITY,
		.step = fmax(old_weight, new_weight),
		.too_rare = old->samples + new->samples < LEAST_SAMPLES,
		.label = row->label,
	};
}

static void free_row(void *row)
{
	free(((struct row *)row)->key);
	free(row);
}

static void compare_event(struct pairing *pairing, const struct pmux_perf_event *old,
			  const struct pmux_perf_event *new, struct pmux_compared *compared)
{
	*compared = (struct pmux_compared){
		.name = pmux_strdup(new->name), .events = { old, new }, .has_total = true,
	};
	pmux_sort_columns(pairing->sort, &compared->labels);
	pairing->compared = compared;
	pairing->total = (struct row){};
	/* A row that both have gets the labels of the new one, and so its addresses. */
	add_side(pairing, NEW, new);
	add_side(pairing, OLD, old);
	*pmux_array_push(compared->list, compared->count) = change_of(&pairing->total,
								      &pairing->total);
	pmux_array_for_each(row, pairing->rows, pairing->nr_rows)
		*pmux_array_push(compared->list, compared->count) = change_of(*row, &pairing->total);
	tdestroy(pairing->tree, free_row);
	free(pairing->rows);
	pairing->tree = NULL;
	pairing->rows = NULL;
	pairing->nr_rows = 0;
}

static bool is_sampled(const struct pmux_perf_event *event)
{
	return event->spe || (event->attr.sample_period && !pmux_perf_event_is_dummy(event));
}

/* The event of @other that goes with @event, or NULL after a warning. */
static const struct pmux_perf_event *partner_of(const struct pmux_perf_event *event,
						const struct pmux_recording *other)
{
	const struct pmux_perf_event *found = NULL;

	pmux_array_for_each(each, other->file.events.list, other->file.events.count)
		if (is_sampled(*each) && pmux_perf_events_match(event, *each) &&
		    (!found || !strcmp(event->name, (*each)->name)))
			found = *each;
	if (!found)
		pmux_warn("'%s' has no event like %s, with the same levels and filters, so that is left out",
			  other->file.name, event->name);
	return found;
}

static struct pmux_hist_collect collect(struct pmux_recording *recording, const struct pmux_sort *sort)
{
	return pmux_hist_collect(recording, &(struct pmux_hist_options){
		.sort = *sort,
		.mode = sort->flags & PMUX_KEY_OF_BRANCH ? PMUX_HIST_BRANCHES : PMUX_HIST_SAMPLES,
		.by_period = true,
	}, 0);
}

int pmux_diff_recordings(struct pmux_recording *old, struct pmux_recording *new,
			 const struct pmux_sort *sort, struct pmux_changes *changes)
{
	struct pairing pairing = {
		.sort = sort,
		.recordings = { old, new },
		.collected = { collect(old, sort), collect(new, sort) },
	};

	pmux_array_for_each(event, old->file.events.list, old->file.events.count)
		if (is_sampled(*event))
			partner_of(*event, new);
	pmux_array_for_each(event, new->file.events.list, new->file.events.count) {
		const struct pmux_perf_event *before = is_sampled(*event) ? partner_of(*event, old) :
									    NULL;

		if (before)
			compare_event(&pairing, before, *event,
				      pmux_array_push(changes->list, changes->count));
	}
	pmux_hist_collect_free(&pairing.collected[OLD]);
	pmux_hist_collect_free(&pairing.collected[NEW]);
	if (!changes->count)
		return pmux_fail(EINVAL, "'%s' and '%s' have no event in common; record both with the same -e",
				 old->file.name, new->file.name);
	return 0;
}
