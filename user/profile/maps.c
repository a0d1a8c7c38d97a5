// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/maps.h"
#include "util/alloc.h"
#include "util/compare.h"

/* Forks of forks that each mapped something, with no exec between them. */
#define MAX_ANCESTORS 256

void pmux_maps_add(struct pmux_maps *maps, enum pmux_map_kind kind,
		   const struct pmux_mapping *mapping)
{
	if (mapping->start < mapping->end)
		*pmux_array_push(maps->trees[kind].mappings, maps->trees[kind].count) = *mapping;
}

void pmux_maps_inherit(struct pmux_maps *maps, const struct pmux_maps *parent, u64 time)
{
	bool has_own = parent->trees[PMUX_MAP_CODE].count || parent->trees[PMUX_MAP_DATA].count ||
		       parent->jit;

	maps->jit = parent->jit;
	maps->parent = has_own ? parent : parent->parent;
	maps->fork_time = has_own ? time : parent->fork_time;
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
	       pmux_compare(a->map->dso_number, b->map->dso_number);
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

void pmux_maps_seal(struct pmux_maps *maps)
{
	for (int kind = 0; kind < PMUX_MAP_KINDS; kind++) {
		struct pmux_mapping_tree *tree = &maps->trees[kind];

		if (!tree->count)
			continue;
		if (kind == PMUX_MAP_JIT)
			qsort(tree->mappings, tree->count, sizeof(*tree->mappings), compare_times);
		find_edges(tree);
		tree->list_start = pmux_calloc(2 * tree->leaves + 1, sizeof(*tree->list_start));
		tile_all(tree);
		for (size_t node = 1; node <= 2 * tree->leaves; node++)
			tree->list_start[node] += tree->list_start[node - 1];
		tree->lists = pmux_calloc(tree->list_start[2 * tree->leaves], sizeof(*tree->lists));
		tile_all(tree);
	}
}

void pmux_maps_release(struct pmux_maps *maps)
{
	for (int kind = 0; kind < PMUX_MAP_KINDS; kind++) {
		struct pmux_mapping_tree *tree = &maps->trees[kind];

		free(tree->mappings);
		free(tree->edges);
		free(tree->list_start);
		free(tree->lists);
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

static void search(const struct pmux_mapping_tree *tree, u64 address, u64 time,
		   struct pmux_maps_hit *found)
{
	size_t below;

	if (!tree->count)
		return;
	below = edges_up_to(tree, address);
	if (below)
		found->low = MAX(found->low, tree->edges[below - 1]);
	if (below <= tree->leaves)
		found->high = MIN(found->high, tree->edges[below] - 1);
	if (below && below <= tree->leaves)
		for (size_t node = tree->leaves + below - 1; node; node /= 2)
			search_node(tree, node, time, found);
}

static struct pmux_maps_hit find(const struct pmux_maps *maps, enum pmux_map_kind kind,
				 u64 address, u64 time)
{
	struct pmux_maps_hit found = { .high = UINT64_MAX, .until = UINT64_MAX };
	u64 from, until;

	if (!maps)
		return found;
	search(&maps->trees[kind], address, time, &found);

	/* What is inherited was fixed at the fork, so it does not narrow the times. */
	from = found.from;
	until = found.until;
	for (int i = 0; !found.mapping && maps->parent && i < MAX_ANCESTORS; i++) {
		search(&maps->parent->trees[kind], address, maps->fork_time, &found);
		maps = maps->parent;
	}
	found.from = from;
	found.until = until;
	return found;
}

struct pmux_maps_hit pmux_maps_find(const struct pmux_maps *maps, enum pmux_map_kind kind,
				    u64 address, u64 time)
{
	struct pmux_maps_hit found = find(maps, kind, address, time), above;

	if (kind != PMUX_MAP_CODE || (found.mapping && !found.mapping->anonymous))
		return found;
	above = find(maps, PMUX_MAP_JIT, address, time);
	return (struct pmux_maps_hit){
		.mapping = above.mapping ?: found.mapping,
		.low = MAX(found.low, above.low),
		.high = MIN(found.high, above.high),
		.from = MAX(found.from, above.from),
		.until = MIN(found.until, above.until),
	};
}
