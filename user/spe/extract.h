/* SPDX-License-Identifier: GPL-2.0-only */
/* The decoder's fast path. It is inline so that a loop pays only for the fields that it uses. */
#ifndef PMUX_SPE_EXTRACT_H
#define PMUX_SPE_EXTRACT_H

#include "spe/decode.h"
#include "spe/packet.h"

/* What must be readable at a record for it to be matched and extracted. */
#define PMUX_SPE_MATCH_BYTES (PMUX_SPE_LAYOUT_BYTES + sizeof(u64))

static inline u64 pmux_spe_payload(const u8 *bytes, const struct pmux_spe_field_offsets *offsets,
				   enum pmux_spe_field field)
{
	u64 value;

	memcpy(&value, bytes + offsets->offset[field], sizeof(value));
	return value & offsets->bits[field];
}

/* Bit 55 selects the half of the address space, whatever the size of addresses. */
static inline u64 pmux_spe_address(const u8 *bytes, const struct pmux_spe_field_offsets *offsets,
				   enum pmux_spe_field field)
{
	return (u64)((s64)(pmux_spe_payload(bytes, offsets, field) << 8) >> 8);
}

/* Reads up to 7 bytes past the record. */
static __inlined void pmux_spe_extract(const u8 *bytes,
				       const struct pmux_spe_field_offsets *offsets,
				       struct pmux_spe_record *record)
{
	record->pc = pmux_spe_address(bytes, offsets, PMUX_SPE_PC);
	record->target = pmux_spe_address(bytes, offsets, PMUX_SPE_TARGET);
	record->previous_target = pmux_spe_address(bytes, offsets, PMUX_SPE_PREVIOUS_TARGET);
	record->va = pmux_spe_address(bytes, offsets, PMUX_SPE_VA);
	record->pa = pmux_spe_payload(bytes, offsets, PMUX_SPE_PA) & PMUX_SPE_ADDRESS_BITS;
	record->ticks = pmux_spe_payload(bytes, offsets, PMUX_SPE_TICKS);
	record->events = pmux_spe_payload(bytes, offsets, PMUX_SPE_EVENTS);
	record->has = offsets->has;
	record->context = pmux_spe_payload(bytes, offsets, PMUX_SPE_CONTEXT);
	record->lat_total = pmux_spe_payload(bytes, offsets, PMUX_SPE_LAT_TOTAL);
	record->lat_issue = pmux_spe_payload(bytes, offsets, PMUX_SPE_LAT_ISSUE);
	record->lat_xlat = pmux_spe_payload(bytes, offsets, PMUX_SPE_LAT_XLAT);
	record->source = pmux_spe_payload(bytes, offsets, PMUX_SPE_SOURCE);
	record->el = pmux_field_get(PMUX_SPE_ADDRESS_EL,
				    pmux_spe_payload(bytes, offsets, PMUX_SPE_PC));
	record->op_bits = pmux_spe_payload(bytes, offsets, PMUX_SPE_OP);
	record->op = offsets->ops[record->op_bits & 1];
}

/*
 * Move *@at over any padding, and give the field offsets of the record there. NULL
 * if it takes pmux_spe_next(): its layout is new, or the buffer is nearly at its end.
 */
static __inlined const struct pmux_spe_field_offsets *
pmux_spe_peek(const struct pmux_spe_decoder *decoder, size_t *at)
{
	const u8 *data = decoder->data;

	if (unlikely(*at + PMUX_SPE_MATCH_BYTES > decoder->size))
		return NULL;
	if (unlikely(!data[*at])) {
		*at += pmux_spe_packet_at(data, decoder->size, *at).size;
		if (*at + PMUX_SPE_MATCH_BYTES > decoder->size)
			return NULL;
	}
	__builtin_prefetch(data + *at + 4096, 0, 2);
	return pmux_spe_layouts_match(&decoder->layouts, data + *at);
}

/* A reader of the records past the decoder's position, which leaves the decoder as it is. */
struct pmux_spe_lookahead {
	const struct pmux_spe_decoder *decoder;
	size_t position;
	size_t size;			/* of the record there, once it is read */
};

static inline struct pmux_spe_lookahead pmux_spe_look_ahead(const struct pmux_spe_decoder *decoder)
{
	return (struct pmux_spe_lookahead){ .decoder = decoder, .position = decoder->at };
}

/* Read the record at @ahead's position. False if it takes the general decoder. */
static __inlined bool pmux_spe_lookahead_read(struct pmux_spe_lookahead *ahead,
					      struct pmux_spe_record *record)
{
	const struct pmux_spe_field_offsets *offsets;

	offsets = pmux_spe_peek(ahead->decoder, &ahead->position);
	if (unlikely(!offsets))
		return false;
	ahead->size = offsets->size;
	pmux_spe_extract(ahead->decoder->data + ahead->position, offsets, record);
	return true;
}

/* Go past the record that was read. */
static inline void pmux_spe_lookahead_step(struct pmux_spe_lookahead *ahead)
{
	ahead->position += ahead->size;
}

/* Move the decoder on to a @position that a lookahead has reached. */
static inline void pmux_spe_skip_to(struct pmux_spe_decoder *decoder, size_t position)
{
	decoder->at = position;
}

#endif
