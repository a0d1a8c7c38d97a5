// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/maps.h"
#include "util/alloc.h"

/* Forks of forks that each mapped something, with no exec between them. */
#define MAX_ANCESTORS 256

void pmux_maps_add(struct pmux_maps *space, enum pmux_map_kind kind,
		   const struct pmux_mapping *mapping)
{
	if (mapping->start < mapping->end)
		*pmux_array_push(space->maps[kind].mappings, space->maps[kind].count) = *mapping;
}

void pmux_maps_inherit(struct pmux_maps *space, const struct pmux_maps *parent, u64 time)
{
	bool has_own = parent->maps[PMUX_MAP_CODE].count || parent->maps[PMUX_MAP_DATA].count;

	space->parent = has_own ? parent : parent->parent;
	space->fork_time = has_own ? time : parent->fork_time;
}

static int compare_addresses(const void *a, const void *b)
{
	u64 left = *(const u64 *)a, right = *(const u64 *)b;

	return (left > right) - (left < right);
}

static void find_edges(struct pmux_mapping_tree *maps)
{
	maps->edges = pmux_calloc(2 * maps->count, sizeof(*maps->edges));
	for (size_t i = 0; i < maps->count; i++) {
		maps->edges[2 * i] = maps->mappings[i].start;
		maps->edges[2 * i + 1] = maps->mappings[i].end;
	}
	qsort(maps->edges, 2 * maps->count, sizeof(*maps->edges), compare_addresses);
	for (size_t i = 1; i < 2 * maps->count; i++)
		if (maps->edges[i] != maps->edges[maps->leaves])
			maps->edges[++maps->leaves] = maps->edges[i];
}

/* How many edges are at or below @address. */
static size_t edges_up_to(const struct pmux_mapping_tree *maps, u64 address)
{
	size_t low = 0, high = maps->leaves + 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (maps->edges[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Before the lists exist, this counts. Then it fills each list from its end. */
static void enlist(struct pmux_mapping_tree *maps, size_t node, u32 mapping)
{
	if (maps->lists)
		maps->lists[--maps->list_start[node]] = mapping;
	else
		maps->list_start[node]++;
}

static void tile_all(struct pmux_mapping_tree *maps)
{
	for (u32 i = maps->count; i--;) {
		size_t left = maps->leaves + edges_up_to(maps, maps->mappings[i].start) - 1;
		size_t right = maps->leaves + edges_up_to(maps, maps->mappings[i].end) - 1;

		for (; left < right; left /= 2, right /= 2) {
			if (left % 2)
				enlist(maps, left++, i);
			if (right % 2)
				enlist(maps, --right, i);
		}
	}
}

void pmux_maps_seal(struct pmux_maps *space)
{
	for (struct pmux_mapping_tree *maps = space->maps; maps < space->maps + PMUX_MAP_KINDS; maps++) {
		if (!maps->count)
			continue;
		find_edges(maps);
		maps->list_start = pmux_calloc(2 * maps->leaves + 1, sizeof(*maps->list_start));
		tile_all(maps);
		for (size_t node = 1; node <= 2 * maps->leaves; node++)
			maps->list_start[node] += maps->list_start[node - 1];
		maps->lists = pmux_calloc(maps->list_start[2 * maps->leaves], sizeof(*maps->lists));
		tile_all(maps);
	}
}

void pmux_maps_release(struct pmux_maps *space)
{
	for (struct pmux_mapping_tree *maps = space->maps; maps < space->maps + PMUX_MAP_KINDS; maps++) {
		free(maps->mappings);
		free(maps->edges);
		free(maps->list_start);
		free(maps->lists);
	}
}

static void search_node(const struct pmux_mapping_tree *maps, size_t node, u64 time,
			struct pmux_maps_hit *found)
{
	u32 first = maps->list_start[node], low = first, high = maps->list_start[node + 1];

	while (low < high) {
		u32 middle = low + (high - low) / 2;
		u64 made = maps->mappings[maps->lists[middle]].time;

		if (made <= time) {
			low = middle + 1;
		} else {
			high = middle;
			found->until = MIN(found->until, made - 1);
		}
	}
	if (low > first) {
		const struct pmux_mapping *newest = &maps->mappings[maps->lists[low - 1]];

		if (!found->mapping || newest > found->mapping)
			found->mapping = newest;
		found->from = MAX(found->from, newest->time);
	}
}

static void search(const struct pmux_mapping_tree *maps, u64 address, u64 time, struct pmux_maps_hit *found)
{
	size_t below;

	if (!maps->count)
		return;
	below = edges_up_to(maps, address);
	if (below)
		found->low = MAX(found->low, maps->edges[below - 1]);
	if (below <= maps->leaves)
		found->high = MIN(found->high, maps->edges[below] - 1);
	if (below && below <= maps->leaves)
		for (size_t node = maps->leaves + below - 1; node; node /= 2)
			search_node(maps, node, time, found);
}

struct pmux_maps_hit pmux_maps_find(const struct pmux_maps *space, enum pmux_map_kind kind,
				    u64 address, u64 time)
{
	struct pmux_maps_hit found = { .high = UINT64_MAX, .until = UINT64_MAX };
	u64 from, until;

	if (!space)
		return found;
	search(&space->maps[kind], address, time, &found);

	/* What is inherited was fixed at the fork, so it does not narrow the times. */
	from = found.from;
	until = found.until;
	for (int i = 0; !found.mapping && space->parent && i < MAX_ANCESTORS; i++) {
		search(&space->parent->maps[kind], address, space->fork_time, &found);
		space = space->parent;
	}
	found.from = from;
	found.until = until;
	return found;
}
