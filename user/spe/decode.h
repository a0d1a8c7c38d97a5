/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SPE records, out of a buffer of packets:
 *
 *	struct pmux_spe_decoder decoder;
 *	struct pmux_spe_record record;
 *
 *	pmux_spe_decoder_init(&decoder, bytes, size);
 *	while (pmux_spe_next(&decoder, &record))
 *		if (record.op == PMUX_OP_LOAD && (record.has & PMUX_HAS_VA))
 *			use(record.va);
 *	then check decoder.damaged and decoder.cut
 */
#ifndef PMUX_SPE_DECODE_H
#define PMUX_SPE_DECODE_H

#include "spe/layout.h"

enum pmux_op {
	PMUX_OP_UNKNOWN,		/* the record has no operation packet */
	PMUX_OP_OTHER,
	PMUX_OP_LOAD,
	PMUX_OP_STORE,
	PMUX_OP_BRANCH,
};

/* Bits of pmux_spe_record.has. Any packet may be missing; its field is then 0. */
#define PMUX_HAS_PC			(1U << PMUX_SPE_PC)
#define PMUX_HAS_TARGET			(1U << PMUX_SPE_TARGET)
#define PMUX_HAS_VA			(1U << PMUX_SPE_VA)
#define PMUX_HAS_PA			(1U << PMUX_SPE_PA)
#define PMUX_HAS_PREVIOUS_TARGET	(1U << PMUX_SPE_PREVIOUS_TARGET)
#define PMUX_HAS_LAT_TOTAL		(1U << PMUX_SPE_LAT_TOTAL)
#define PMUX_HAS_LAT_ISSUE		(1U << PMUX_SPE_LAT_ISSUE)
#define PMUX_HAS_LAT_XLAT		(1U << PMUX_SPE_LAT_XLAT)
#define PMUX_HAS_TICKS			(1U << PMUX_SPE_TICKS)
#define PMUX_HAS_EVENTS			(1U << PMUX_SPE_EVENTS)
#define PMUX_HAS_SOURCE			(1U << PMUX_SPE_SOURCE)
#define PMUX_HAS_OP			(1U << PMUX_SPE_OP)
#define PMUX_HAS_CONTEXT_EL1		(1U << PMUX_SPE_CONTEXT_EL1)
#define PMUX_HAS_CONTEXT_EL2		(1U << PMUX_SPE_CONTEXT_EL2)
#define PMUX_HAS_CONTEXT		(PMUX_HAS_CONTEXT_EL1 | PMUX_HAS_CONTEXT_EL2)

/* Bits of pmux_spe_record.events. */
#define PMUX_SPE_EV_RETIRED		BIT_ULL(1)
#define PMUX_SPE_EV_L1D_ACCESS		BIT_ULL(2)
#define PMUX_SPE_EV_L1D_REFILL		BIT_ULL(3)
#define PMUX_SPE_EV_TLB_ACCESS		BIT_ULL(4)
#define PMUX_SPE_EV_TLB_WALK		BIT_ULL(5)
#define PMUX_SPE_EV_NOT_TAKEN		BIT_ULL(6)
#define PMUX_SPE_EV_MISPREDICT		BIT_ULL(7)
#define PMUX_SPE_EV_LLC_ACCESS		BIT_ULL(8)
#define PMUX_SPE_EV_LLC_MISS		BIT_ULL(9)
#define PMUX_SPE_EV_REMOTE		BIT_ULL(10)
#define PMUX_SPE_EV_L2D_ACCESS		BIT_ULL(19)
#define PMUX_SPE_EV_L2D_MISS		BIT_ULL(20)
#define PMUX_SPE_EV_MODIFIED		BIT_ULL(21)
#define PMUX_SPE_EV_SNOOPED		BIT_ULL(23)

/* Bits of pmux_spe_record.op_bits, for a branch. */
#define PMUX_SPE_BRANCH_CONDITIONAL	BIT_ULL(0)
#define PMUX_SPE_BRANCH_INDIRECT	BIT_ULL(1)
#define PMUX_SPE_BRANCH_KIND		GENMASK_ULL(4, 3)	/* 1 call, 2 return, 3 neither */

/* Addresses are whole, as a program would print them, with no tag. Latencies are in cycles. */
struct pmux_spe_record {
	u64 pc, target, previous_target, va, pa;
	u64 ticks;
	u64 events;
	u32 has;
	u32 context;			/* CONTEXTIDR_EL2 if the record has both */
	u16 lat_total, lat_issue, lat_xlat;
	u16 source;
	u8 el;				/* of the PC */
	u8 op;				/* enum pmux_op */
	u8 op_bits;			/* the operation packet's payload */
};

/* More than the longest record. */
#define PMUX_SPE_OVERLAP 4096

struct pmux_spe_decoder {
	const u8 *data;
	size_t size;
	size_t at;			/* just past the last record */
	/*
	 * A long buffer comes in pieces. Once @at has reached @refill_at, @refill moves on to the
	 * next, and @base is where that one begins. A piece goes on for PMUX_SPE_OVERLAP after it.
	 */
	size_t refill_at;
	void (*refill)(struct pmux_spe_decoder *decoder);
	u64 base;
	u64 damaged;			/* runs of bytes that held no whole record */
	u64 cut;			/* buffers that ended inside a record */
	struct pmux_spe_layouts layouts;
};

void pmux_spe_decoder_init(struct pmux_spe_decoder *decoder, const void *data, size_t size);
/* Go on to another buffer, keeping the counts and the layouts learned. */
void pmux_spe_decoder_feed(struct pmux_spe_decoder *decoder, const void *data, size_t size);

/* Whether the buffer has bytes past the position. If so, a record there is all in this piece. */
static inline bool pmux_spe_decoder_has_more(struct pmux_spe_decoder *decoder)
{
	if (decoder->at >= decoder->refill_at)
		decoder->refill(decoder);
	return decoder->at < decoder->size;
}

/* The next whole record; false at the end of the buffer. */
bool pmux_spe_next(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record);
/* The same result, packet by packet. pmux_spe_next() uses it for a layout that is new. */
bool pmux_spe_next_general(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record);

/* "load", "store", "branch" or "other"; NULL if unknown. */
const char *pmux_op_name(enum pmux_op op);

#endif
