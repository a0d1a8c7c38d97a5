// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "spe/extract.h"

/* The architecture's largest record. */
#define MAX_RECORD_SIZE 2048

enum parse_result { WHOLE, DAMAGED, CUT };

void pmux_spe_decoder_init(struct pmux_spe_decoder *decoder, const void *data, size_t size)
{
	decoder->damaged = 0;
	decoder->cut = 0;
	pmux_spe_layouts_clear(&decoder->layouts);
	pmux_spe_decoder_feed(decoder, data, size);
}

void pmux_spe_decoder_feed(struct pmux_spe_decoder *decoder, const void *data, size_t size)
{
	decoder->data = data;
	decoder->size = size;
	decoder->at = 0;
	decoder->refill_at = SIZE_MAX;
	decoder->base = 0;
}

/* The field that a packet fills, or -1 for padding and for indices that we do not know. */
static int field_of(const struct pmux_spe_packet *packet)
{
	switch (packet->type) {
	case PMUX_SPE_PACKET_ADDRESS:
		return packet->index <= PMUX_SPE_ADDRESS_PREVIOUS_TARGET ? packet->index : -1;
	case PMUX_SPE_PACKET_COUNTER:
		return packet->index <= 2 ? PMUX_SPE_LAT_TOTAL + packet->index : -1;
	case PMUX_SPE_PACKET_CONTEXT:
		return packet->index <= 1 ? PMUX_SPE_CONTEXT_EL1 + packet->index : -1;
	case PMUX_SPE_PACKET_OPERATION:
		return packet->index <= PMUX_SPE_CLASS_BRANCH ? PMUX_SPE_OP : -1;
	case PMUX_SPE_PACKET_TIMESTAMP:
		return PMUX_SPE_TICKS;
	case PMUX_SPE_PACKET_EVENTS:
		return PMUX_SPE_EVENTS;
	case PMUX_SPE_PACKET_SOURCE:
		return PMUX_SPE_SOURCE;
	default:
		return -1;
	}
}

/* False if the record has this field already: two records have run together. */
static bool add_field(struct pmux_spe_field_offsets *offsets, const struct pmux_spe_packet *packet)
{
	static const u8 ops[][2] = {
		[PMUX_SPE_CLASS_OTHER] = { PMUX_OP_OTHER, PMUX_OP_OTHER },
		[PMUX_SPE_CLASS_MEMORY] = { PMUX_OP_LOAD, PMUX_OP_STORE },
		[PMUX_SPE_CLASS_BRANCH] = { PMUX_OP_BRANCH, PMUX_OP_BRANCH },
	};
	int field = field_of(packet);

	if (field < 0)
		return true;
	if (offsets->has & 1U << field)
		return false;
	offsets->has |= 1U << field;
	if (field == PMUX_SPE_CONTEXT_EL1 && (offsets->has & PMUX_HAS_CONTEXT_EL2))
		return true;
	if (field == PMUX_SPE_CONTEXT_EL2)
		field = PMUX_SPE_CONTEXT;
	offsets->offset[field] = offsets->size - packet->payload_size;
	offsets->bits[field] = UINT64_MAX >> (64 - 8 * packet->payload_size);
	if (field == PMUX_SPE_OP)
		memcpy(offsets->ops, ops[packet->index], sizeof(offsets->ops));
	return true;
}

static enum parse_result parse_record(const struct pmux_spe_decoder *decoder,
				      struct pmux_spe_field_offsets *offsets)
{
	*offsets = (struct pmux_spe_field_offsets){};

	for (size_t at = decoder->at; at < decoder->size; at = decoder->at + offsets->size) {
		struct pmux_spe_packet packet =
			pmux_spe_packet_at(decoder->data, decoder->size, at);

		if (packet.type == PMUX_SPE_PACKET_CUT ||
		    (packet.type == PMUX_SPE_PACKET_PAD && packet.size == decoder->size - at))
			return CUT;
		if (packet.type == PMUX_SPE_PACKET_BAD ||
		    offsets->size + packet.size > MAX_RECORD_SIZE)
			return DAMAGED;
		offsets->size += packet.size;
		if (!add_field(offsets, &packet))
			return DAMAGED;
		if (packet.type == PMUX_SPE_PACKET_END || packet.type == PMUX_SPE_PACKET_TIMESTAMP)
			return WHOLE;
	}
	return CUT;
}

/* A PC packet whose address is even, canonical and clear of reserved bits. */
static bool is_likely_start(const u8 *bytes)
{
	return bytes[0] == 0xb0 && !(bytes[1] & 1) && !(bytes[8] & 0x0f) &&
	       (bytes[7] < 0x10 || bytes[7] >= 0xf0);
}

/*
 * Damage leaves no packet boundary to trust, and may have swallowed the start
 * of the next record as a payload. Cores lead with the PC, so look for one.
 */
static void resynchronise(struct pmux_spe_decoder *decoder)
{
	for (decoder->at++; pmux_spe_decoder_has_more(decoder); decoder->at++)
		if (decoder->at + 9 <= decoder->size && is_likely_start(decoder->data + decoder->at))
			return;
}

static bool skip_padding(struct pmux_spe_decoder *decoder)
{
	while (pmux_spe_decoder_has_more(decoder)) {
		struct pmux_spe_packet packet =
			pmux_spe_packet_at(decoder->data, decoder->size, decoder->at);

		if (packet.type != PMUX_SPE_PACKET_PAD)
			return true;
		decoder->at += packet.size;
	}
	return false;
}

/* Move to the start of the next whole record. */
static bool find_record(struct pmux_spe_decoder *decoder, struct pmux_spe_field_offsets *offsets)
{
	bool counted = false;

	while (skip_padding(decoder)) {
		enum parse_result result = parse_record(decoder, offsets);

		/* A terminator alone is the tail of a record whose start is lost. */
		if (result == WHOLE && (offsets->has & ~PMUX_HAS_TICKS))
			return true;
		if (result == CUT && decoder->refill_at == SIZE_MAX) {
			decoder->cut++;
			decoder->at = decoder->size;
			break;
		}
		decoder->damaged += !counted;
		counted = true;
		if (result == WHOLE)
			decoder->at += offsets->size;
		else
			resynchronise(decoder);
	}
	return false;
}

static bool next_by_packets(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record,
			    struct pmux_spe_field_offsets *offsets)
{
	u8 copy[MAX_RECORD_SIZE + sizeof(u64)];

	if (!find_record(decoder, offsets))
		return false;
	memcpy(copy, decoder->data + decoder->at, offsets->size);
	memset(copy + offsets->size, 0, sizeof(u64));
	pmux_spe_extract(copy, offsets, record);
	decoder->at += offsets->size;
	return true;
}

bool pmux_spe_next_general(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record)
{
	struct pmux_spe_field_offsets offsets;

	return next_by_packets(decoder, record, &offsets);
}

static __attribute__((__noinline__)) bool next_and_learn(struct pmux_spe_decoder *decoder,
							 struct pmux_spe_record *record)
{
	struct pmux_spe_field_offsets offsets;
	const u8 *bytes;

	if (!next_by_packets(decoder, record, &offsets))
		return false;
	bytes = decoder->data + decoder->at - offsets.size;
	if (decoder->at + PMUX_SPE_MATCH_BYTES <= decoder->size &&
	    !pmux_spe_layouts_match(&decoder->layouts, bytes))
		pmux_spe_layouts_learn(&decoder->layouts, bytes, &offsets);
	return true;
}

bool pmux_spe_next(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record)
{
	struct pmux_spe_lookahead ahead = pmux_spe_look_ahead(decoder);

	if (unlikely(!pmux_spe_lookahead_read(&ahead, record))) {
		decoder->at = ahead.position;
		return next_and_learn(decoder, record);
	}
	decoder->at = ahead.position + ahead.size;
	return true;
}

const char *pmux_op_name(enum pmux_op op)
{
	static const char *const names[] = {
		[PMUX_OP_OTHER] = "other",
		[PMUX_OP_LOAD] = "load",
		[PMUX_OP_STORE] = "store",
		[PMUX_OP_BRANCH] = "branch",
	};

	return names[op];
}
