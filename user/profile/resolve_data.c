// SPDX-License-Identifier: GPL-2.0-only
#include "datatype/datatype.h"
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
		if (found.mapping && found.mapping->map->object->name[0] != '[')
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
			return kind == PMUX_MAP_DATA ? found.mapping->name :
						       found.mapping->map->object->name;
	}
	return (s64)sample->hw.va < 0 ? resolver->recording->threads.kernel_map->object->name : NULL;
}

struct pmux_accesses pmux_resolve_accesses(struct pmux_resolver *resolver,
					   const struct pmux_map *map, u64 pc)
{
	u64 key[] = { map ? pmux_word_of(map->dso) : 0, map ? pc - map->bias : 0 };
	struct pmux_accesses *known = (struct pmux_accesses *)pmux_hashmap_at(&resolver->accesses, key);

	if (!known->count)
		*known = pmux_datatypes_accesses(resolver->recording->intern.datatypes,
						 pmux_pointer_of(key[0]), key[1]);
	return *known;
}

static const struct pmux_type *type_of(struct pmux_resolver *resolver,
				       const struct pmux_sym *variable)
{
	u64 *known = pmux_hashmap_at(&resolver->globals, (u64[]){ pmux_word_of(variable) });

	if (!known[0])
		known[1] = pmux_word_of(pmux_datatypes_variable(resolver->recording->intern.datatypes,
								variable->dso, variable->symbol));
	known[0] = true;
	return pmux_pointer_of(known[1]);
}

struct pmux_access pmux_resolve_access_at(struct pmux_resolver *resolver, const struct pmux_map *map,
					  u64 pc, u64 address, const struct pmux_sym *variable,
					  u64 offset)
{
	struct pmux_sighting seen = { pmux_resolve_accesses(resolver, map, pc), address };
	struct pmux_access own = pmux_accesses_choose(seen, NULL, 0);
	struct pmux_place place = { variable ? type_of(resolver, variable) : NULL, offset };

	if (place.type)
		return pmux_access_of_global(own, variable->name, place);
	/* Those of a helper's callers that pass global variables have been left out of the answer. */
	return variable && own.by_helper ? (struct pmux_access){ .size = own.size, .by_helper = true } :
					   own;
}

struct pmux_access pmux_resolve_access(struct pmux_resolver *resolver,
				       const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	const struct pmux_sym *variable;
	u64 offset = 0;

	if (hw->op != PMUX_OP_LOAD && hw->op != PMUX_OP_STORE)
		return (struct pmux_access){};
	if (!(hw->has & PMUX_HAS_VA)) {
		const struct pmux_access *own = pmux_resolve_accesses(resolver, sample->map, hw->pc).list;

		return own->by_helper ? (struct pmux_access){} : *own;
	}
	variable = pmux_resolve_variable(resolver, sample, &offset);
	return pmux_resolve_access_at(resolver, sample->map, hw->pc, hw->va, variable, offset);
}

const char *pmux_resolve_field(struct pmux_resolver *resolver, const struct pmux_access *access)
{
	struct pmux_access folded = *access;
	char *name;
	u64 *known;

	if (access->kind != PMUX_ACCESS_FIELD)
		return access->kind == PMUX_ACCESS_TYPE ? PMUX_UNKNOWN : NULL;
	folded.place = pmux_place_fold(access->place);
	known = pmux_hashmap_at(&resolver->fields, (u64[]){
		pmux_word_of(folded.place.type), folded.place.offset, folded.size,
		pmux_word_of(folded.variable),
	});
	name = known[0] ? NULL : pmux_access_field_name(&folded);
	if (name)
		known[1] = pmux_word_of(pmux_intern_string(&resolver->recording->intern, name));
	known[0] = true;
	return pmux_pointer_of(known[1]);
}

const char *pmux_resolve_element(struct pmux_resolver *resolver, const struct pmux_access *access)
{
	return access->is_global ?
	       pmux_intern_string(&resolver->recording->intern, pmux_access_describe(access)) : NULL;
}

bool pmux_type_has_alias(struct pmux_recording *recording, const struct pmux_type *type,
			 const char *name)
{
	return pmux_datatypes_is_alias(recording->intern.datatypes, type, name);
}
