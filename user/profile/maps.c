// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/maps.h"
#include "util/alloc.h"
#include "util/compare.h"

/* Forks of forks that each mapped something, with no exec between them. */
#define MAX_ANCESTORS 256

/* So many are searched one by one, and get no spare room: a build has a million such lists. */
#define FEW_MAPPINGS 8

/*
 * A segment tree. The mappings' ends cut the addresses into intervals, which
 * are its leaves. A mapping is listed, in time order, in the few nodes that
 * tile it. So a look-up takes log^2 steps however much the mappings overlap.
 */
struct pmux_mapping_tree {
	const struct pmux_mapping *mappings;
	size_t count;
	u64 *edges;
	size_t leaves;			/* one fewer than the edges */
	u32 *list_start;		/* for each node, in @lists; one more ends the last */
	u32 *lists;
};

void pmux_maps_add(struct pmux_maps *maps, enum pmux_map_kind kind,
		   const struct pmux_mapping *mapping)
{
	struct pmux_mappings *mappings = maps->mappings[kind];
	size_t count = mappings ? mappings->count : 0;
	size_t room = count < FEW_MAPPINGS ? count + 1 : 2 * count;

	if (mapping->start >= mapping->end)
		return;
	if (count < FEW_MAPPINGS || powerof2(count))
		mappings = pmux_realloc(mappings, 1, sizeof(*mappings) + room * sizeof(*mapping));
	*mappings = (struct pmux_mappings){ .count = count + 1 };
	mappings->list[count] = *mapping;
	maps->mappings[kind] = mappings;
}

static bool has_only_inherited(const struct pmux_maps *maps)
{
	return !maps->mappings[PMUX_MAP_CODE] && !maps->mappings[PMUX_MAP_DATA] && !maps->jit &&
	       !maps->exec_time;
}

void pmux_maps_inherit(struct pmux_maps *maps, const struct pmux_maps *parent, u64 time)
{
	maps->jit = parent->jit;
	maps->parent = has_only_inherited(parent) ? parent->parent : parent;
	maps->fork_time = has_only_inherited(parent) ? parent->fork_time : time;
}

bool pmux_maps_exec(struct pmux_maps *maps, u64 time)
{
	if (!time || !has_only_inherited(maps))
		return false;
	maps->exec_time = time;
	return true;
}

static int compare_addresses(const void *a, const void *b)
{
	u64 left = *(const u64 *)a, right = *(const u64 *)b;

	return (left > right) - (left < right);
}

/* Of two functions with one time, the later in the jitdump has the later DSO. */
static int compare_times(const void *left, const void *right)
{
	const struct pmux_mapping *a = left, *b = right;

	return pmux_compare(a->time, b->time) ?:
	       pmux_compare(a->map->object->number, b->map->object->number);
}

static void find_edges(struct pmux_mapping_tree *tree)
{
	tree->edges = pmux_calloc(2 * tree->count, sizeof(*tree->edges));
	for (size_t i = 0; i < tree->count; i++) {
		tree->edges[2 * i] = tree->mappings[i].start;
		tree->edges[2 * i + 1] = tree->mappings[i].end;
	}
	qsort(tree->edges, 2 * tree->count, sizeof(*tree->edges), compare_addresses);
	for (size_t i = 1; i < 2 * tree->count; i++)
		if (tree->edges[i] != tree->edges[tree->leaves])
			tree->edges[++tree->leaves] = tree->edges[i];
}

/* How many edges are at or below @address. */
static size_t edges_up_to(const struct pmux_mapping_tree *tree, u64 address)
{
	size_t low = 0, high = tree->leaves + 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (tree->edges[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Before the lists exist, this counts. Then it fills each list from its end. */
static void enlist(struct pmux_mapping_tree *tree, size_t node, u32 mapping)
{
	if (tree->lists)
		tree->lists[--tree->list_start[node]] = mapping;
	else
		tree->list_start[node]++;
}

static void tile_all(struct pmux_mapping_tree *tree)
{
	for (u32 i = tree->count; i--;) {
		size_t left = tree->leaves + edges_up_to(tree, tree->mappings[i].start) - 1;
		size_t right = tree->leaves + edges_up_to(tree, tree->mappings[i].end) - 1;

		for (; left < right; left /= 2, right /= 2) {
			if (left % 2)
				enlist(tree, left++, i);
			if (right % 2)
				enlist(tree, --right, i);
		}
	}
}

static struct pmux_mapping_tree *tree_of(const struct pmux_mappings *mappings)
{
	struct pmux_mapping_tree *tree = pmux_calloc(1, sizeof(*tree));

	tree->mappings = mappings->list;
	tree->count = mappings->count;
	find_edges(tree);
	tree->list_start = pmux_calloc(2 * tree->leaves + 1, sizeof(*tree->list_start));
	tile_all(tree);
	for (size_t node = 1; node <= 2 * tree->leaves; node++)
		tree->list_start[node] += tree->list_start[node - 1];
	tree->lists = pmux_calloc(tree->list_start[2 * tree->leaves], sizeof(*tree->lists));
	tile_all(tree);
	return tree;
}

void pmux_maps_seal(struct pmux_maps *maps)
{
	for (int kind = 0; kind < PMUX_MAP_KINDS; kind++) {
		struct pmux_mappings *mappings = maps->mappings[kind];

		if (mappings && kind == PMUX_MAP_JIT)
			qsort(mappings->list, mappings->count, sizeof(*mappings->list), compare_times);
		if (mappings && mappings->count > FEW_MAPPINGS)
			mappings->tree = tree_of(mappings);
	}
}

void pmux_maps_release(struct pmux_maps *maps)
{
	for (int kind = 0; kind < PMUX_MAP_KINDS; kind++) {
		struct pmux_mapping_tree *tree = maps->mappings[kind] ? maps->mappings[kind]->tree : NULL;

		if (tree) {
			free(tree->edges);
			free(tree->list_start);
			free(tree->lists);
			free(tree);
		}
		free(maps->mappings[kind]);
	}
}

static void search_node(const struct pmux_mapping_tree *tree, size_t node, u64 time,
			struct pmux_maps_hit *found)
{
	u32 first = tree->list_start[node], low = first, high = tree->list_start[node + 1];

	while (low < high) {
		u32 middle = low + (high - low) / 2;
		u64 made = tree->mappings[tree->lists[middle]].time;

		if (made <= time) {
			low = middle + 1;
		} else {
			high = middle;
			found->until = MIN(found->until, made - 1);
		}
	}
	if (low > first) {
		const struct pmux_mapping *newest = &tree->mappings[tree->lists[low - 1]];

		if (!found->mapping || newest > found->mapping)
			found->mapping = newest;
		found->from = MAX(found->from, newest->time);
	}
}

static void search_tree(const struct pmux_mapping_tree *tree, u64 address, u64 time,
			struct pmux_maps_hit *found)
{
	size_t below = edges_up_to(tree, address);

	if (below)
		found->low = MAX(found->low, tree->edges[below - 1]);
	if (below <= tree->leaves)
		found->high = MIN(found->high, tree->edges[below] - 1);
	if (below && below <= tree->leaves)
		for (size_t node = tree->leaves + below - 1; node; node /= 2)
			search_node(tree, node, time, found);
}

static void search(const struct pmux_mappings *mappings, u64 address, u64 time,
		   struct pmux_maps_hit *found)
{
	if (!mappings)
		return;
	if (mappings->tree)
		return search_tree(mappings->tree, address, time, found);
	pmux_array_for_each(each, mappings->list, mappings->count) {
		if (address < each->start) {
			found->high = MIN(found->high, each->start - 1);
			continue;
		}
		found->low = MAX(found->low, address < each->end ? each->start : each->end);
		if (address >= each->end)
			continue;
		found->high = MIN(found->high, each->end - 1);
		if (each->time > time) {
			found->until = MIN(found->until, each->time - 1);
		} else {
			found->from = MAX(found->from, each->time);
			found->mapping = each;
		}
	}
}

static bool inherits_at(const struct pmux_maps *maps, u64 time)
{
	return maps->parent && (!maps->exec_time || time < maps->exec_time);
}

/* *@owner is where to start, and becomes whichever ancestor has the mapping. */
static struct pmux_maps_hit find(const struct pmux_maps **owner, enum pmux_map_kind kind,
				 u64 address, u64 time)
{
	struct pmux_maps_hit found = { .high = UINT64_MAX, .until = UINT64_MAX };
	const struct pmux_maps *maps = *owner;
	u64 from, until;

	if (!maps)
		return found;
	search(maps->mappings[kind], address, time, &found);

	if (time < maps->exec_time)
		found.until = MIN(found.until, maps->exec_time - 1);
	else
		found.from = MAX(found.from, maps->exec_time);
	/* What is inherited was fixed at the fork, so it does not narrow the times. */
	from = found.from;
	until = found.until;
	for (int i = 0; !found.mapping && inherits_at(maps, time) && i < MAX_ANCESTORS; i++) {
		time = maps->fork_time;
		maps = maps->parent;
		search(maps->mappings[kind], address, time, &found);
	}
	found.from = from;
	found.until = until;
	*owner = maps;
	return found;
}

struct pmux_maps_hit pmux_maps_find(const struct pmux_maps *maps, enum pmux_map_kind kind,
				    u64 address, u64 time)
{
	const struct pmux_maps *owner = maps;
	struct pmux_maps_hit found = find(&owner, kind, address, time), above;

	if (kind != PMUX_MAP_CODE || (found.mapping && found.mapping->map != owner->jit))
		return found;
	above = find(&maps, PMUX_MAP_JIT, address, time);
	return (struct pmux_maps_hit){
		.mapping = above.mapping ?: found.mapping,
		.low = MAX(found.low, above.low),
		.high = MIN(found.high, above.high),
		.from = MAX(found.from, above.from),
		.until = MIN(found.until, above.until),
	};
}
