/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A core writes its records in a few layouts. Once the general decoder has
 * walked a record, its layout is kept: which bytes were headers or padding,
 * and where each payload lay. A later record with the same bytes in those
 * places must parse the same way, so one vector comparison replaces the walk.
 */
#ifndef PMUX_SPE_LAYOUT_H
#define PMUX_SPE_LAYOUT_H

#include <string.h>

#include "util/base.h"

enum pmux_spe_field {
	PMUX_SPE_PC,			/* addresses, in the order of their indices */
	PMUX_SPE_TARGET,
	PMUX_SPE_VA,
	PMUX_SPE_PA,
	PMUX_SPE_PREVIOUS_TARGET,
	PMUX_SPE_LAT_TOTAL,		/* counters, likewise */
	PMUX_SPE_LAT_ISSUE,
	PMUX_SPE_LAT_XLAT,
	PMUX_SPE_CONTEXT_EL1,		/* contexts, likewise */
	PMUX_SPE_CONTEXT_EL2,
	PMUX_SPE_TICKS,
	PMUX_SPE_EVENTS,
	PMUX_SPE_SOURCE,
	PMUX_SPE_OP,
	PMUX_SPE_FIELDS
};

#define PMUX_SPE_LAYOUT_BYTES	64
#define PMUX_SPE_LAYOUTS	16

/* The compiler maps this to NEON on Arm and to SSE2 on x86. */
typedef u64 pmux_spe_vector __attribute__((__vector_size__(16)));

#define PMUX_SPE_LAYOUT_VECTORS (PMUX_SPE_LAYOUT_BYTES / sizeof(pmux_spe_vector))

/* Where a record's payloads are. An absent field has no bits. */
struct pmux_spe_places {
	u64 bits[PMUX_SPE_FIELDS];
	u16 offset[PMUX_SPE_FIELDS];
	u16 size;
	u8 op_class;
	u32 has;
};

struct pmux_spe_layout {
	pmux_spe_vector fixed[PMUX_SPE_LAYOUT_VECTORS];		/* 0xff outside payloads */
	pmux_spe_vector expected[PMUX_SPE_LAYOUT_VECTORS];
	struct pmux_spe_places places;
};

struct pmux_spe_layouts {
	struct pmux_spe_layout known[PMUX_SPE_LAYOUTS];
	unsigned int count;
	unsigned int evictions;
};

/* Keep the layout of @record, a whole one, if it is short enough. */
void pmux_spe_layouts_learn(struct pmux_spe_layouts *layouts, const u8 *record,
			    const struct pmux_spe_places *places);

/* PMUX_SPE_LAYOUT_BYTES must be readable at @record. */
static inline const struct pmux_spe_places *
pmux_spe_layouts_match(const struct pmux_spe_layouts *layouts, const u8 *record)
{
	pmux_spe_vector a, b, c, d;

	memcpy(&a, record, sizeof(a));
	memcpy(&b, record + 16, sizeof(b));
	memcpy(&c, record + 32, sizeof(c));
	memcpy(&d, record + 48, sizeof(d));
	for (unsigned int i = 0; i < layouts->count; i++) {
		const struct pmux_spe_layout *layout = &layouts->known[i];
		pmux_spe_vector wrong = ((a ^ layout->expected[0]) & layout->fixed[0]) |
					((b ^ layout->expected[1]) & layout->fixed[1]) |
					((c ^ layout->expected[2]) & layout->fixed[2]) |
					((d ^ layout->expected[3]) & layout->fixed[3]);

		if (!(wrong[0] | wrong[1]))
			return &layout->places;
	}
	return NULL;
}

#endif
