/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sizes of the data caches, from the time that a load takes as its footprint grows.
 *
 * The loads go to random places. A cache of C bytes then serves C/F of a footprint of F bytes,
 * whatever it chooses to evict.
 */
#ifndef PMUX_DISCOVER_CACHES_H
#define PMUX_DISCOVER_CACHES_H

#include "discover/rig.h"
#include "output/json.h"

struct pmux_sweep_point {
	u64 bytes;
	double cycles;			/* for a load */
};

/* From points that are half a doubling apart. Fewer than two caches means that it failed. */
struct pmux_caches pmux_caches_from_sweep(const struct pmux_sweep_point *points, size_t count);
/* Make the pool, and measure @rig's caches unless it has them. NULL after a failure. */
json_t *pmux_discover_caches(struct pmux_rig *rig);

/* A footprint that fits cache @level, counted from 0, and exceeds those before it. */
u64 pmux_caches_footprint(const struct pmux_caches *caches, size_t level);

#endif
