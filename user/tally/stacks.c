// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tree with too many frames is folded. A rare stack then keeps the callers that it shares with
 * commoner ones, and its sampled function; one frame stands for all between. So each function's
 * own sums stay right. Its totals are worked out before folding, and go on the page as well.
 */
#include <stdlib.h>

#include "tally/stacks.h"
#include "util/alloc.h"
#include "util/compare.h"

/* Of a whole page. */
#define MOST_FRAMES	300000
#define MOST_NAME_BYTES	(6 << 20)

const char *const pmux_stack_measures[] = { "samples", "period", "part" };

/* A function's values are its totals, and then these. */
enum { COUNTED_UNTIL = PMUX_STACK_MEASURES, IS_COMMAND, NAME, FUNCTION_VALUES };

/* The nodes of a tree, numbered so that each is followed by all that is under it. */
struct preorder {
	u64 *places;
	u64 *sizes;			/* a node, and all under it */
};

struct tree {
	const struct pmux_hashmap *nodes;
	bool has_commands;
	u64 (*totals)[PMUX_STACK_MEASURES];	/* of each node */
	struct pmux_hashmap functions;		/* a frame -> FUNCTION_VALUES */
};

static size_t caller_of(const struct pmux_hashmap *nodes, size_t node)
{
	return pmux_hashmap_key(nodes, node)[PMUX_STACK_CALLER];
}

/* A caller has a lower number than its callees, so no recursion is needed. */
static struct preorder preorder_of(const struct pmux_hashmap *nodes)
{
	u64 *places = pmux_calloc(nodes->count, sizeof(*places));
	u64 *sizes = pmux_calloc(nodes->count, sizeof(*sizes));
	u64 *taken = pmux_calloc(nodes->count, sizeof(*taken));

	for (size_t i = nodes->count; i--;) {
		sizes[i]++;
		if (i)
			sizes[caller_of(nodes, i)] += sizes[i];
	}
	for (size_t i = 1; i < nodes->count; i++) {
		size_t caller = caller_of(nodes, i);

		places[i] = places[caller] + 1 + taken[caller];
		taken[caller] += sizes[i];
	}
	free(taken);
	return (struct preorder){ places, sizes };
}

static void preorder_free(struct preorder *order)
{
	free(order->places);
	free(order->sizes);
}

static void sum_nodes(struct tree *tree)
{
	const struct pmux_hashmap *nodes = tree->nodes;

	tree->totals = pmux_calloc(nodes->count, sizeof(*tree->totals));
	for (size_t i = nodes->count; i--;) {
		u64 *totals = tree->totals[i];

		for (int measure = 0; measure < PMUX_STACK_MEASURES; measure++) {
			totals[measure] += pmux_hashmap_values(nodes, i)[measure];
			if (i)
				tree->totals[caller_of(nodes, i)][measure] += totals[measure];
		}
	}
}

static u64 *function_of(struct tree *tree, size_t node)
{
	return pmux_hashmap_at(&tree->functions,
			       pmux_hashmap_key(tree->nodes, node) + PMUX_STACK_FRAME);
}

static bool is_command(const struct tree *tree, size_t node)
{
	return tree->has_commands && !caller_of(tree->nodes, node);
}

/* Only a function's outermost frames count, so that recursion counts once. */
static void sum_functions(struct tree *tree)
{
	struct preorder order = preorder_of(tree->nodes);
	size_t *node_at = pmux_calloc(tree->nodes->count, sizeof(*node_at));

	for (size_t i = 0; i < tree->nodes->count; i++)
		node_at[order.places[i]] = i;
	pmux_hashmap_init(&tree->functions, 1, FUNCTION_VALUES);
	for (size_t place = 1; place < tree->nodes->count; place++) {
		size_t node = node_at[place];
		u64 *function = function_of(tree, node);

		if (place < function[COUNTED_UNTIL])
			continue;
		function[COUNTED_UNTIL] = place + order.sizes[node];
		function[IS_COMMAND] = is_command(tree, node);
		for (int measure = 0; measure < PMUX_STACK_MEASURES; measure++)
			function[measure] += tree->totals[node][measure];
	}
	free(node_at);
	preorder_free(&order);
}

static void name_functions(struct tree *tree, struct pmux_names *names)
{
	size_t *order = pmux_tally_rank(&tree->functions, PMUX_STACK_PERIOD);

	for (size_t i = 0; i < tree->functions.count; i++) {
		const void *frame = pmux_pointer_of(*pmux_hashmap_key(&tree->functions, order[i]));
		u64 *function = pmux_hashmap_values(&tree->functions, order[i]);

		function[NAME] = function[IS_COMMAND] ? pmux_names_command(names, frame) :
							pmux_names_function(names, frame);
	}
	free(order);
}

static size_t add_frame(struct pmux_hashmap *folded, size_t caller, u64 name)
{
	return pmux_hashmap_number(folded, (u64[]){ caller, name }, PMUX_STACK_KEY_WORDS);
}

/* The frame that a node's own samples belong to: an inlined function's are its host's. */
static size_t host_of(const struct tree *tree, size_t node)
{
	for (; node && !is_command(tree, node); node = caller_of(tree->nodes, node)) {
		const struct pmux_sym *function =
			pmux_pointer_of(pmux_hashmap_key(tree->nodes, node)[PMUX_STACK_FRAME]);

		if (!function->inlined)
			break;
	}
	return node;
}

/* Make @folded of the nodes that reach the period @least, and give each stack its number there. */
static void fold(struct tree *tree, u64 least, struct pmux_hashmap *folded, size_t *numbers)
{
	const struct pmux_hashmap *nodes = tree->nodes;
	size_t *kept = pmux_calloc(nodes->count, sizeof(*kept));	/* itself, or a caller */

	pmux_hashmap_init(folded, PMUX_STACK_KEY_WORDS, 0);
	numbers[0] = add_frame(folded, PMUX_NO_ITEM, PMUX_NAME_ALL);
	for (size_t i = 1; i < nodes->count; i++) {
		size_t caller = caller_of(nodes, i), host, at;

		kept[i] = kept[caller];
		at = numbers[kept[i]];
		if (kept[i] == caller &&
		    (tree->totals[i][PMUX_STACK_PERIOD] >= least || is_command(tree, i))) {
			kept[i] = i;
			numbers[i] = add_frame(folded, at, function_of(tree, i)[NAME]);
		} else if (pmux_hashmap_values(nodes, i)[PMUX_STACK_PERIOD]) {
			host = host_of(tree, i);
			if (kept[host] == host || caller_of(nodes, host) != kept[i])
				at = add_frame(folded, at, PMUX_NAME_FOLDED);
			numbers[i] = kept[host] == host ? at :
				     add_frame(folded, at, function_of(tree, host)[NAME]);
		} else {
			numbers[i] = PMUX_NO_ITEM;
		}
	}
	free(kept);
}

static int compare_periods(const void *left, const void *right)
{
	return pmux_compare(*(const u64 *)right, *(const u64 *)left);
}

/* Returns the least period that a node needed, which is 0 if nothing was folded. */
static u64 fold_to_fit(struct tree *tree, size_t most, struct pmux_hashmap *folded, size_t *numbers)
{
	size_t count = tree->nodes->count, keep = MIN(count, most);
	u64 *periods = pmux_calloc(count, sizeof(*periods)), least;

	for (size_t i = 0; i < count; i++)
		periods[i] = tree->totals[i][PMUX_STACK_PERIOD];
	qsort(periods, count, sizeof(*periods), compare_periods);
	for (;; keep /= 2) {
		least = keep < count ? periods[keep] + 1 : 0;
		fold(tree, least, folded, numbers);
		if (folded->count <= most || !keep)
			break;
		pmux_hashmap_free(folded);
	}
	free(periods);
	return least;
}

/* A tally with an item for each name. */
static json_t *totals_json(const struct tree *tree, size_t nr_names)
{
	size_t *numbers = pmux_calloc(tree->functions.count, sizeof(*numbers));
	struct pmux_tally totals;
	json_t *json;

	pmux_tally_init(&totals, 1, PMUX_STACK_MEASURES, 0);
	for (size_t i = 0; i < tree->functions.count; i++) {
		const u64 *function = pmux_hashmap_values(&tree->functions, i);

		pmux_tally_add(&totals, pmux_tally_item(&totals, (u64[]){ i }), function, NULL);
		numbers[i] = function[NAME] == PMUX_NAME_RARE ? PMUX_NO_ITEM : function[NAME];
	}
	json = pmux_tally_json(&totals, pmux_stack_measures, numbers, nr_names);
	pmux_tally_free(&totals);
	free(numbers);
	return json;
}

static json_t *folded_json(const struct pmux_tally *stacks, const struct pmux_hashmap *folded,
			   size_t *numbers)
{
	u64 (*frames)[2] = pmux_calloc(folded->count, sizeof(*frames));
	struct preorder order = preorder_of(folded);
	json_t *json;

	for (size_t i = 0; i < folded->count; i++) {
		frames[order.places[i]][0] = pmux_hashmap_key(folded, i)[PMUX_STACK_FRAME];
		frames[order.places[i]][1] = order.sizes[i];
	}
	for (size_t i = 0; i < stacks->items.count; i++)
		if (numbers[i] != PMUX_NO_ITEM)
			numbers[i] = order.places[numbers[i]];
	json = json_pack("{so,so,so}", "names", pmux_tally_column(*frames, folded->count, 2),
			 "sizes", pmux_tally_column(*frames + 1, folded->count, 2),
			 "tally", pmux_tally_json(stacks, pmux_stack_measures, numbers,
						  folded->count));
	preorder_free(&order);
	free(frames);
	return json;
}

json_t *pmux_stacks_json(const struct pmux_tally *stacks, struct pmux_names *names,
			 bool has_commands, size_t nr_events)
{
	struct tree tree = { .nodes = &stacks->items, .has_commands = has_commands };
	size_t *numbers = pmux_calloc(stacks->items.count + 1, sizeof(*numbers));
	struct pmux_hashmap folded;
	json_t *json;
	u64 least;

	sum_nodes(&tree);
	sum_functions(&tree);
	names->room += MOST_NAME_BYTES / nr_events;
	name_functions(&tree, names);
	least = fold_to_fit(&tree, MOST_FRAMES / nr_events, &folded, numbers);
	json = folded_json(stacks, &folded, numbers);
	if (least)
		json_object_set_new(json, "totals",
				    totals_json(&tree, json_array_size(names->list)));
	pmux_hashmap_free(&folded);
	pmux_hashmap_free(&tree.functions);
	free(tree.totals);
	free(numbers);
	return json;
}
