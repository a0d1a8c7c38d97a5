/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An address space over time. Nothing reports an unmapping, so a mapping lasts
 * until a later one covers it.
 */
#ifndef PMUX_PROFILE_MAPS_H
#define PMUX_PROFILE_MAPS_H

#include "profile/sample.h"

/*
 * A JIT's functions are a layer above anonymous code, because the kernel reports that memory
 * anew whenever its protection changes. A search for code looks at both.
 */
enum pmux_map_kind { PMUX_MAP_CODE, PMUX_MAP_DATA, PMUX_MAP_JIT, PMUX_MAP_KINDS };

struct pmux_mapping {
	u64 start, end, time;
	union {
		const struct pmux_map *map;	/* of code */
		const char *name;		/* of data */
	};
};

struct pmux_mappings {
	struct pmux_mapping_tree *tree;	/* or NULL, if there are few */
	size_t count;
	struct pmux_mapping list[];
};

struct pmux_maps {
	struct pmux_mappings *mappings[PMUX_MAP_KINDS];	/* each may be NULL */
	const struct pmux_maps *parent;	/* whose mappings at @fork_time are ours too */
	u64 fork_time;
	u64 exec_time;			/* from which they are ours no more; or 0 */
	const struct pmux_map *jit;	/* of all its anonymous code, if it has any */
};

/* An answer, and the addresses and times (inclusive) for which it holds. */
struct pmux_maps_hit {
	const struct pmux_mapping *mapping;	/* or NULL */
	u64 low, high, from, until;
};

/*
 * Add mappings in time order (a JIT's in any), then call pmux_maps_seal(), and only then look
 * them up.
 */
void pmux_maps_add(struct pmux_maps *maps, enum pmux_map_kind kind,
		   const struct pmux_mapping *mapping);
void pmux_maps_inherit(struct pmux_maps *maps, const struct pmux_maps *parent, u64 time);
/* Most forks only exec, and need no second address space for that. False if @maps does. */
bool pmux_maps_exec(struct pmux_maps *maps, u64 time);
void pmux_maps_seal(struct pmux_maps *maps);
void pmux_maps_release(struct pmux_maps *maps);

/* @maps may be NULL. */
struct pmux_maps_hit pmux_maps_find(const struct pmux_maps *maps, enum pmux_map_kind kind,
				    u64 address, u64 time);

static inline bool pmux_maps_hit_holds(const struct pmux_maps_hit *found, u64 address, u64 time)
{
	return address >= found->low && address <= found->high &&
	       time >= found->from && time <= found->until;
}

#endif
