// SPDX-License-Identifier: GPL-2.0-only
/* The layouts of the hottest structs. Each struct and member lists the items that count for it. */
#include <stdlib.h>

#include "hist/c2c.h"
#include "hist/type_hist.h"
#include "tally/view.h"
#include "util/alloc.h"

#define TYPES_LISTED	30	/* for each event */

static void take_sample(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit)
{
	if (!pmux_visit_is_access(visit))
		return;
	pmux_hashmap_clear(&tally->sample);
	pmux_type_sums_add(&tally->sample, visit->resolver, visit->sample);
	pmux_tally_add_all(tally, &tally->sample, visit->spot);
}

/* The items that go on the page, in the order of their numbers there. */
struct listed {
	const struct pmux_hashmap *items;
	size_t *numbers;		/* for each item */
	const u64 **keys;		/* for each number */
	size_t count;
};

static void list_item(struct listed *listed, size_t item)
{
	listed->numbers[item] = listed->count;
	*pmux_array_push(listed->keys, listed->count) = pmux_hashmap_key(listed->items, item);
}

/* The items of @hist are those listed from @first on. */
static json_t *member_json(const struct pmux_type_hist *hist, const struct pmux_member_row *row,
			   const struct listed *listed, size_t first)
{
	json_t *items = json_array();

	for (size_t i = first; i < listed->count; i++)
		if (pmux_member_row_has(hist, row, listed->keys[i]))
			json_array_append_new(items, pmux_json_count(i));
	return json_pack("{so*,so*,so,so,so,so}", "name", pmux_json_text(row->name),
			 "type", pmux_json_text(row->type_name),
			 "offset", pmux_json_count(row->offset), "size", pmux_json_count(row->size),
			 "bits", pmux_json_count(row->bits), "items", items);
}

static json_t *type_json(const struct pmux_type_hist *hist, struct listed *listed)
{
	json_t *items = json_array(), *members = json_array();
	size_t first = listed->count;

	for (size_t i = 0; i < listed->items->count; i++) {
		if (pmux_type_hist_has(hist, pmux_hashmap_key(listed->items, i))) {
			json_array_append_new(items, pmux_json_count(listed->count));
			list_item(listed, i);
		}
	}
	pmux_array_for_each(row, hist->rows, hist->nr_rows)
		json_array_append_new(members, member_json(hist, row, listed, first));
	return json_pack("{so,so,so,so}", "name", pmux_json_text(hist->name),
			 "size", pmux_json_count(hist->size), "items", items, "members", members);
}

static json_t *fields_json(const void *state, const struct pmux_tally *tally,
			   struct pmux_view_output *output)
{
	const char *measures[PMUX_TYPE_SUM_WORDS] = {
		[PMUX_TYPE_SUM_STORES] = "stores", [PMUX_TYPE_SUM_PLACED] = "placed",
		[PMUX_TYPE_SUM_LINE_ALIGNED] = "aligned",
	};
	struct pmux_type_hists hists = pmux_type_hists_of(&tally->items);
	size_t shown = MIN(hists.count, TYPES_LISTED);
	struct listed listed = {
		.items = &tally->items, .numbers = pmux_calloc(tally->items.count, sizeof(size_t)),
	};
	json_t *types = json_array(), *json;

	memcpy(measures, pmux_insn_measures, sizeof(pmux_insn_measures));
	for (size_t i = 0; i < tally->items.count; i++)
		listed.numbers[i] = PMUX_NO_ITEM;
	/* Every sample counts for all loads and stores first, so that is the first item. */
	list_item(&listed, 0);
	pmux_array_for_each(hist, hists.types, shown)
		json_array_append_new(types, type_json(hist, &listed));
	json = json_pack("{so,so,si,so}", "types", types,
			 "unlisted", pmux_json_count(hists.count - shown),
			 "line_bytes", PMUX_CACHE_LINE_BYTES,
			 "tally", pmux_tally_json(tally, measures, listed.numbers, listed.count));
	pmux_type_hists_free(&hists);
	free(listed.numbers);
	free(listed.keys);
	return json;
}

const struct pmux_view pmux_fields_view = {
	.name = "fields",
	.key_words = PMUX_TYPE_KEY_WORDS,
	.nr_measures = PMUX_TYPE_SUM_WORDS,
	.most_rows = 100000,
	.take = take_sample,
	.json = fields_json,
};
