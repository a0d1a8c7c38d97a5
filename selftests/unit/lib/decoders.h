/* SPDX-License-Identifier: GPL-2.0-only */
/* The SPE decoder's fast path, held to the packet-by-packet one. */
#ifndef PMUX_UNIT_DECODERS_H
#define PMUX_UNIT_DECODERS_H

#include "spe/decode.h"

static inline bool records_agree(const struct pmux_spe_record *a, const struct pmux_spe_record *b)
{
	return a->has == b->has && a->pc == b->pc && a->el == b->el && a->target == b->target &&
	       a->previous_target == b->previous_target && a->va == b->va && a->pa == b->pa &&
	       a->ticks == b->ticks && a->events == b->events && a->context == b->context &&
	       a->lat_total == b->lat_total && a->lat_issue == b->lat_issue &&
	       a->lat_xlat == b->lat_xlat && a->source == b->source && a->op == b->op &&
	       a->op_bits == b->op_bits;
}

/* @fast may know layouts from earlier buffers, as it does in a report. */
static inline bool decoders_agree(struct pmux_spe_decoder *fast, const u8 *data, size_t size)
{
	struct pmux_spe_record ours, expected;
	struct pmux_spe_decoder general;

	pmux_spe_decoder_init(&general, data, size);
	general.damaged = fast->damaged;
	general.cut = fast->cut;
	pmux_spe_decoder_feed(fast, data, size);
	while (pmux_spe_next_general(&general, &expected))
		if (!pmux_spe_next(fast, &ours) || fast->at != general.at ||
		    !records_agree(&ours, &expected))
			return false;
	return !pmux_spe_next(fast, &ours) && fast->damaged == general.damaged &&
	       fast->cut == general.cut;
}

#endif
