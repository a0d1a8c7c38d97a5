// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "diff/page.h"
#include "diff/print.h"
#include "diff/recordings.h"
#include "hist/calltree.h"
#include "page/page.h"
#include "tally/html.h"
#include "tally/stacks.h"
#include "util/alloc.h"

#define MOST_ROWS	20000	/* in all events together */

static int compare_names(const void *left, const void *right)
{
	const struct pmux_sym *a = left, *b = right;

	return a->inlined - b->inlined ?: strcmp(a->name, b->name);
}

static void keep_function(void *function)
{
}

/*
 * Frames are paired by name, through the tsearch() tree @functions. Commands are left out, since
 * two builds of a program often have different names.
 */
static void add_side(struct pmux_tally *stacks, void **functions, const struct pmux_calltree *tree,
		     const struct pmux_perf_event *event, bool is_old)
{
	size_t *items = pmux_calloc(tree->count, sizeof(*items)), root = pmux_stacks_root(stacks);

	for (size_t i = 0; i < tree->count; i++) {
		const struct pmux_calltree_node *node = &tree->nodes[i];
		u64 count = node->self * pmux_diff_scale(event);
		u64 measures[PMUX_STACK_MEASURES] = {
			[PMUX_STACK_PERIOD] = count, [PMUX_STACK_PART] = is_old ? count : 0,
		};
		const struct pmux_sym **first;

		if (node->event != event)
			continue;
		items[i] = root;
		if (!node->function)
			continue;
		first = tsearch(node->function, functions, compare_names);
		items[i] = pmux_stacks_callee(stacks, items[node->parent],
					      first ? *first : node->function);
		pmux_tally_add(stacks, items[i], measures, NULL);
	}
	free(items);
}

void pmux_diff_page_gather(struct pmux_diff_page *page, struct pmux_recording *const recordings[2],
			   const struct pmux_input *input, const struct pmux_changes *changes)
{
	struct pmux_calltree trees[2];
	struct pmux_names names;
	void *functions = NULL;

	page->recordings = json_array();
	page->flames = json_array();
	for (int side = 0; side < 2; side++) {
		trees[side] = pmux_calltree_build(recordings[side], PMUX_CALLTREE_TOP_DOWN);
		json_array_append_new(page->recordings, pmux_html_about(recordings[side], input));
	}
	pmux_names_init(&names, NULL);
	pmux_array_for_each(compared, changes->list, changes->count) {
		json_t *flame = pmux_html_event(compared->events[1]);
		struct pmux_tally stacks;

		pmux_tally_init(&stacks, PMUX_STACK_KEY_WORDS, PMUX_STACK_MEASURES, 0);
		for (int side = 2; side--;)
			add_side(&stacks, &functions, &trees[side], compared->events[side], !side);
		json_object_set_new(flame, "stacks",
				    pmux_stacks_json(&stacks, &names, false, changes->count));
		json_object_set_new(flame, "step", json_real(compared->list->step));
		json_array_append_new(page->flames, flame);
		pmux_tally_free(&stacks);
	}
	page->names = pmux_names_finish(&names);
	tdestroy(functions, keep_function);
	free(trees[0].nodes);
	free(trees[1].nodes);
}

/* Each sort key, with its title. */
static json_t *keys_json(const struct pmux_table *labels)
{
	json_t *keys = json_object();

	pmux_array_for_each(column, labels->columns, labels->nr_columns)
		json_object_set_new(keys, column->key, json_string(column->title));
	return keys;
}

void pmux_diff_page_write(const struct pmux_diff_page *page, struct pmux_changes *changes,
			  const char *const paths[2], double noise, size_t rows, FILE *out)
{
	json_t *counts = json_array();

	pmux_array_for_each(compared, changes->list, changes->count)
		json_array_append_new(counts,
				      pmux_json_count(compared->count - compared->has_total));
	pmux_page_write(json_pack("{ss,so,so,sO*}", "kind", "diff", "old", pmux_json_text(paths[0]),
				  "new", pmux_json_text(paths[1]), "recordings", page->recordings),
			json_pack("{so,so,so,sf,sO*,sO*}",
				  "changes", pmux_changes_json(changes, rows ?:
							       howmany(MOST_ROWS, changes->count)),
				  "row_counts", counts, "keys", keys_json(&changes->list->labels),
				  "noise", noise, "names", page->names, "flames", page->flames),
			out);
}

void pmux_diff_page_free(struct pmux_diff_page *page)
{
	json_decref(page->recordings);
	json_decref(page->names);
	json_decref(page->flames);
}
