/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A core writes its records in a few layouts. Once the general decoder has
 * walked a record, its layout is kept: which bytes were headers or padding,
 * and where each payload lay. A later record with the same bytes in those
 * places must parse the same way, so one vector comparison replaces the walk.
 *
 * Layouts follow each other at random, so trying them in turn would mispredict.
 * Instead a few bytes of the record, the probes, rule out all but one.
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
	PMUX_SPE_FIELDS,
	PMUX_SPE_CONTEXT = PMUX_SPE_CONTEXT_EL1,	/* the one place that both share */
};

#define PMUX_SPE_LAYOUT_BYTES	64
#define PMUX_SPE_LAYOUTS	16
#define PMUX_SPE_MIN_PROBES	2	/* always read, even if they tell nothing apart */

/* The compiler maps this to NEON on Arm and to SSE2 on x86. */
typedef u64 pmux_spe_vector __attribute__((__vector_size__(16)));

#define PMUX_SPE_LAYOUT_VECTORS (PMUX_SPE_LAYOUT_BYTES / sizeof(pmux_spe_vector))

/* Where a record's payloads are. An absent field has no bits. */
struct pmux_spe_field_offsets {
	u64 bits[PMUX_SPE_FIELDS];
	u16 offset[PMUX_SPE_FIELDS];
	u16 size;
	u8 ops[2];		/* enum pmux_op, by the low bit of the operation's payload */
	u32 has;
};

struct pmux_spe_layout {
	pmux_spe_vector fixed[PMUX_SPE_LAYOUT_VECTORS];		/* 0xff outside payloads */
	pmux_spe_vector expected[PMUX_SPE_LAYOUT_VECTORS];
	struct pmux_spe_field_offsets offsets;
};

struct pmux_spe_probe {
	size_t at;
	u16 allowed[UINT8_MAX + 1];	/* by that byte: a bit for each layout allowed */
};

struct pmux_spe_layouts {
	struct pmux_spe_layout known[PMUX_SPE_LAYOUTS];
	struct pmux_spe_probe probes[PMUX_SPE_LAYOUTS];
	size_t count, nr_probes, nr_rejected;
};

void pmux_spe_layouts_clear(struct pmux_spe_layouts *layouts);
/* Keep the layout of @record, a whole one that matches none, if it is short enough. */
void pmux_spe_layouts_learn(struct pmux_spe_layouts *layouts, const u8 *record,
			    const struct pmux_spe_field_offsets *offsets);

/* PMUX_SPE_LAYOUT_BYTES must be readable at @record. */
static inline const struct pmux_spe_field_offsets *
pmux_spe_layouts_match(const struct pmux_spe_layouts *layouts, const u8 *record)
{
	const struct pmux_spe_probe *probe = layouts->probes;
	unsigned int candidates = probe[0].allowed[record[probe[0].at]] &
				  probe[1].allowed[record[probe[1].at]];
	const struct pmux_spe_layout *layout;
	pmux_spe_vector wrong = {};

	for (size_t i = PMUX_SPE_MIN_PROBES; i < layouts->nr_probes; i++)
		candidates &= probe[i].allowed[record[probe[i].at]];
	if (unlikely(!candidates))
		return NULL;
	layout = &layouts->known[__builtin_ctz(candidates)];
#pragma GCC unroll 4
	for (size_t i = 0; i < PMUX_SPE_LAYOUT_VECTORS; i++) {
		pmux_spe_vector bytes;

		memcpy(&bytes, record + i * sizeof(bytes), sizeof(bytes));
		wrong |= (bytes ^ layout->expected[i]) & layout->fixed[i];
	}
	return unlikely(wrong[0] | wrong[1]) ? NULL : &layout->offsets;
}

#endif
