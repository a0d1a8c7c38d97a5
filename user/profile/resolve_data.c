// SPDX-License-Identifier: GPL-2.0-only
#include "profile/resolve_data.h"
#include "profile/resolver.h"

/* Intervals to step over, in search of the code that is next to some data. */
#define MAX_STEPS 32

static const struct pmux_maps *maps_of(const struct pmux_resolver *resolver,
				       const struct pmux_sample *sample)
{
	if (!(sample->hw.has & PMUX_HAS_VA) || sample->guest)
		return NULL;
	return (s64)sample->hw.va < 0 ? &resolver->recording->threads.kernel : sample->task->maps;
}

/* The nearest file's code from @gap on, down or up. Narrows the times for which @gap holds. */
static const struct pmux_map *nearest_code(const struct pmux_maps *maps, struct pmux_maps_hit *gap,
					   u64 time, bool up)
{
	struct pmux_maps_hit found = *gap;

	for (int step = 0; step < MAX_STEPS; step++) {
		if (found.mapping && found.mapping->name[0] != '[')
			return found.mapping->map;
		if (up ? found.high == UINT64_MAX : !found.low)
			break;
		found = pmux_maps_find(maps, PMUX_MAP_CODE, up ? found.high + 1 : found.low - 1,
				       time);
		gap->from = MAX(gap->from, found.from);
		gap->until = MIN(gap->until, found.until);
	}
	return NULL;
}

static const struct pmux_cached_neighbours *neighbours_of(struct pmux_resolver *resolver,
							  const struct pmux_maps *maps,
							  u64 address, u64 time)
{
	const struct pmux_threads *threads = &resolver->recording->threads;
	struct pmux_cached_neighbours *cached =
		&resolver->neighbours[pmux_resolver_cache_index(maps, address >> 20)];

	if (cached->maps == maps && pmux_maps_hit_holds(&cached->gap, address, time))
		return cached;
	cached->maps = maps;
	cached->gap = pmux_maps_find(maps, PMUX_MAP_CODE, address, time);
	if (maps == &threads->kernel) {
		cached->code[0] = cached->gap.mapping ? cached->gap.mapping->map : NULL;
		cached->code[1] = threads->kernel_map;
	} else {
		cached->code[0] = nearest_code(maps, &cached->gap, time, false);
		cached->code[1] = nearest_code(maps, &cached->gap, time, true);
	}
	return cached;
}

const struct pmux_sym *pmux_resolve_variable(struct pmux_resolver *resolver,
					     const struct pmux_sample *sample, u64 *offset)
{
	const struct pmux_maps *maps = maps_of(resolver, sample);
	const struct pmux_cached_neighbours *near;

	if (!maps || resolver->recording->env.bare)
		return NULL;
	near = neighbours_of(resolver, maps, sample->hw.va, sample->time);
	for (size_t i = 0; i < ARRAY_SIZE(near->code); i++) {
		const struct pmux_map *map = near->code[i];
		const struct pmux_symbol *symbol;

		if (!map)
			continue;
		symbol = pmux_dso_variable(map->dso, sample->hw.va - map->bias);
		if (symbol) {
			*offset = pmux_dso_address(map->dso, sample->hw.va - map->bias) -
				  symbol->start;
			return pmux_resolver_sym(resolver, map->dso, symbol);
		}
	}
	return NULL;
}

const char *pmux_resolve_data_mapping(struct pmux_resolver *resolver,
				      const struct pmux_sample *sample)
{
	const struct pmux_maps *maps = maps_of(resolver, sample);
	const struct pmux_sym *variable;
	u64 offset;

	if (!maps)
		return NULL;
	/* A variable's dso comes first, since bss is mapped as anonymous memory. */
	variable = pmux_resolve_variable(resolver, sample, &offset);
	if (variable)
		return variable->dso_name;
	for (int kind = PMUX_MAP_DATA; kind >= PMUX_MAP_CODE; kind--) {
		struct pmux_maps_hit found =
			pmux_maps_find(maps, kind, sample->hw.va, sample->time);

		if (found.mapping)
			return found.mapping->name;
	}
	return (s64)sample->hw.va < 0 ? resolver->recording->threads.kernel_map->name : NULL;
}
