/* SPDX-License-Identifier: GPL-2.0-only */
/* A resolver's caches, and the look-ups that hot loops need inline. */
#ifndef PMUX_PROFILE_RESOLVER_H
#define PMUX_PROFILE_RESOLVER_H

#include "profile/recording.h"
#include "util/buffer.h"

#define PMUX_RESOLVER_CACHE_BITS	10
#define PMUX_RESOLVER_FUNCTION_BITS	16

struct pmux_cached_function {
	const struct pmux_dso *dso;
	u64 offset;
	const struct pmux_sym *function;
};

struct pmux_cached_mapping {
	const struct pmux_maps *maps;
	struct pmux_maps_hit found;
};

/* The code on each side of a range of data addresses, whose dsos may own variables there. */
struct pmux_cached_neighbours {
	const struct pmux_maps *maps;
	struct pmux_maps_hit gap;
	const struct pmux_map *code[2];
};

struct pmux_resolver {
	struct pmux_recording *recording;
	const struct pmux_task *task;
	const struct pmux_timeslice *timeslice;
	const struct pmux_arch *arch;	/* or NULL */
	u64 unattributed;
	struct pmux_chain_counts chains;
	bool passed_sample, passed_code;	/* as in struct pmux_filter */
	struct pmux_hashmap syms;	/* (dso, symbol) -> struct pmux_sym *, with no shared lock */
	struct pmux_hashmap locations;	/* map -> pmux_intern_location() */
	struct pmux_hashmap descriptions;	/* (dso, offset) or (0, events) -> start, length */
	struct pmux_buffer description_text;
	struct pmux_hashmap lines;	/* (dso, offset) -> looked up?, text */
	struct pmux_hashmap leaves;	/* (dso, offset) -> looked up?, returns by LR? */
	struct pmux_hashmap sites;	/* (dso, offset) -> struct pmux_site */
	struct pmux_hashmap accesses;	/* (dso, offset) -> struct pmux_accesses */
	struct pmux_hashmap globals;	/* a variable's sym -> looked up?, its type */
	struct pmux_hashmap fields;	/* (type, offset, size, variable) -> looked up?, text */
	struct pmux_cached_mapping mappings[1 << PMUX_RESOLVER_CACHE_BITS];
	struct pmux_cached_neighbours neighbours[1 << PMUX_RESOLVER_CACHE_BITS];
	struct pmux_frame frames[PMUX_MAX_FRAMES];
	struct pmux_cached_function functions[1 << PMUX_RESOLVER_FUNCTION_BITS];
};

static inline size_t pmux_resolver_cache_index(const struct pmux_maps *maps, u64 region)
{
	return pmux_hash_word(0, pmux_word_of(maps) + region) >> (64 - PMUX_RESOLVER_CACHE_BITS);
}

/* As pmux_resolve_map(), where the caller knows better than the address whose it is. */
static __inlined const struct pmux_map *pmux_resolver_map(struct pmux_resolver *resolver,
							  const struct pmux_sample *sample,
							  u64 address, bool kernel)
{
	const struct pmux_threads *threads = &resolver->recording->threads;
	const struct pmux_maps *maps = kernel ? &threads->kernel : sample->task->maps;
	struct pmux_cached_mapping *cached;

	if (unlikely(!maps || sample->guest))
		return NULL;
	cached = &resolver->mappings[pmux_resolver_cache_index(maps, address >> 17)];
	if (unlikely(cached->maps != maps ||
		     !pmux_maps_hit_holds(&cached->found, address, sample->time))) {
		cached->maps = maps;
		cached->found = pmux_maps_find(maps, PMUX_MAP_CODE, address, sample->time);
	}
	if (likely(cached->found.mapping))
		return cached->found.mapping->map;
	return kernel ? pmux_resolver_stray_map(resolver, sample, address) : NULL;
}

/* Where the PC of @hw is, for the task and at the time of @sample. */
static __inlined const struct pmux_map *
pmux_resolver_own_map(struct pmux_resolver *resolver, const struct pmux_sample *sample,
		      const struct pmux_spe_record *hw, bool kernel)
{
	if (unlikely(!(hw->has & PMUX_HAS_PC)))
		return NULL;
	return pmux_resolver_map(resolver, sample, hw->pc, kernel || (s64)hw->pc < 0);
}

#endif
