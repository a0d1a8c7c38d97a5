// SPDX-License-Identifier: GPL-2.0-only
/* The views whose items are the rows of a report with certain sort keys. */
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "report/hist_table.h"
#include "tally/view.h"
#include "util/alloc.h"

#define MOST_NAME_BYTES	(1 << 20)

struct keyed {
	struct pmux_sort sort;
	const char *const *measures;	/* the first ranks the items */
	size_t most_items;		/* in all events together; one more item has all the rest */
};

static struct keyed *keyed_new(const char *keys, const char *const *measures, size_t most_items)
{
	struct keyed *keyed = pmux_calloc(1, sizeof(*keyed));

	*keyed = (struct keyed){ .measures = measures, .most_items = most_items };
	pmux_sort_parse(&keyed->sort, keys);
	return keyed;
}

static void keyed_free(void *state, struct pmux_view_output *output)
{
	free(state);
}

static void keyed_add(const struct keyed *keyed, struct pmux_tally *tally,
		      const struct pmux_visit *visit, const u64 *measures)
{
	u64 key[PMUX_MAX_KEYS] = {};

	for (unsigned int i = 0; i < keyed->sort.count; i++)
		key[i] = keyed->sort.keys[i]->word(visit->resolver, visit->sample);
	pmux_tally_add(tally, pmux_tally_item(tally, key), measures, &visit->spot);
}

/* As in "report --json", but a function is its number among the names. */
static json_t *label_json(const struct pmux_sort *sort, const u64 *words,
			  struct pmux_view_output *output)
{
	struct pmux_table table = {};
	json_t *rows, *label;

	pmux_sort_columns(sort, &table);
	pmux_sort_cells(sort, words, output->resolver, &table);
	rows = pmux_table_json(&table);
	label = json_incref(json_array_get(rows, 0));
	for (unsigned int i = 0; i < sort->count; i++)
		if (sort->keys[i]->kind == PMUX_KEY_FUNCTION)
			json_object_set_new(label, sort->keys[i]->name, pmux_json_count(
				pmux_names_function(&output->names, pmux_pointer_of(words[i]))));
	json_decref(rows);
	pmux_table_free(&table);
	return label;
}

static json_t *keyed_json(const void *state, const struct pmux_tally *tally,
			  struct pmux_view_output *output)
{
	const struct keyed *keyed = state;
	size_t count = tally->items.count;
	size_t named = MIN(count, keyed->most_items / output->nr_events);
	size_t *order = pmux_tally_rank(&tally->items, 0);
	size_t *numbers = pmux_calloc(count, sizeof(*numbers));
	json_t *labels = json_array(), *json;

	output->names.room += MOST_NAME_BYTES / output->nr_events;
	for (size_t i = 0; i < count; i++) {
		numbers[order[i]] = MIN(i, named);
		if (i < named)
			json_array_append_new(labels, label_json(&keyed->sort,
				pmux_hashmap_key(&tally->items, order[i]), output));
	}
	json = json_pack("{so,so}", "labels", labels,
			 "tally", pmux_tally_json(tally, keyed->measures, numbers, named + 1));
	free(numbers);
	free(order);
	return json;
}

static u64 cycles_of(struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	return sample->hw.lat_total;
}

/* Each latency is an item, so that percentiles are exact. */
static void *prepare_latency(struct pmux_recording *recording)
{
	static const struct pmux_key cycles = {
		.name = "cycles", .kind = PMUX_KEY_ID, .word = cycles_of,
	};
	static const char *const measures[] = { "samples" };
	struct keyed *keyed = keyed_new("hw_dsrc", measures, 40000);

	keyed->sort.keys[keyed->sort.count++] = &cycles;
	return keyed;
}

static void take_latency(const void *state, struct pmux_tally *tally,
			 const struct pmux_visit *visit)
{
	if (pmux_visit_is_access(visit) && (visit->sample->hw.has & PMUX_HAS_LAT_TOTAL))
		keyed_add(state, tally, visit, (u64[]){ 1 });
}

const struct pmux_view pmux_latency_view = {
	.name = "latency",
	.key_words = 2,
	.nr_measures = 1,
	.most_rows = 150000,
	.prepare = prepare_latency,
	.take = take_latency,
	.json = keyed_json,
	.finish = keyed_free,
};

static const char *const branch_measures[] = { "branches", "predictions", "mispredicted" };

static void *prepare_branches(struct pmux_recording *recording)
{
	return keyed_new("symbol_from,symbol_to", branch_measures, 20000);
}

static void *prepare_branch_lines(struct pmux_recording *recording)
{
	return keyed_new("symbol_from,symbol_to,srcline_from,srcline_to,branch_type",
			 branch_measures, 10000);
}

static void take_branches(const void *state, struct pmux_tally *tally,
			  const struct pmux_visit *visit)
{
	size_t count = pmux_sample_nr_branches(visit->sample);
	struct pmux_sample branch;
	struct pmux_visit each;

	if (!count)
		return;
	branch = *visit->sample;
	each = *visit;
	each.sample = &branch;
	each.spot.share /= (double)count;
	for (size_t i = 0; i < count; i++) {
		struct pmux_perf_branch entry = pmux_sample_branch(visit->sample, i);
		u64 measures[] = {
			1, !!(entry.flags & (PMUX_BRANCH_MISPREDICTED | PMUX_BRANCH_PREDICTED)),
			!!(entry.flags & PMUX_BRANCH_MISPREDICTED),
		};

		if (pmux_hist_select_branch(visit->resolver, &branch, entry))
			keyed_add(state, tally, &each, measures);
	}
}

const struct pmux_view pmux_branches_view = {
	.name = "branches",
	.key_words = 2,
	.nr_measures = ARRAY_SIZE(branch_measures),
	.most_rows = 150000,
	.prepare = prepare_branches,
	.take = take_branches,
	.json = keyed_json,
	.finish = keyed_free,
};

const struct pmux_view pmux_branch_lines_view = {
	.name = "branch_lines",
	.key_words = 5,
	.nr_measures = ARRAY_SIZE(branch_measures),
	.most_rows = 100000,
	.prepare = prepare_branch_lines,
	.take = take_branches,
	.json = keyed_json,
	.finish = keyed_free,
};
