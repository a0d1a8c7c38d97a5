// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "spe/decode.h"
#include "spe/packet.h"

/* The architecture's largest record. */
#define MAX_RECORD_SIZE 2048

enum walk_result { WHOLE, DAMAGED, CUT };

void pmux_spe_decoder_init(struct pmux_spe_decoder *decoder, const void *data, size_t size)
{
	decoder->damaged = 0;
	decoder->cut = 0;
	decoder->layouts.count = 0;
	decoder->layouts.evictions = 0;
	pmux_spe_decoder_feed(decoder, data, size);
}

void pmux_spe_decoder_feed(struct pmux_spe_decoder *decoder, const void *data, size_t size)
{
	decoder->data = data;
	decoder->size = size;
	decoder->at = 0;
}

/* Bit 55 selects the half of the address space, whatever the size of addresses. */
static u64 whole_address(u64 payload)
{
	return (u64)((s64)(payload << 8) >> 8);
}

static inline u64 payload(const u8 *bytes, const struct pmux_spe_places *places,
			  enum pmux_spe_field field)
{
	u64 value;

	memcpy(&value, bytes + places->offset[field], sizeof(value));
	return value & places->bits[field];
}

/* Reads up to 7 bytes past the record. */
static inline __attribute__((__always_inline__)) void
extract(const u8 *bytes, const struct pmux_spe_places *places, struct pmux_spe_record *record)
{
	u64 pc = payload(bytes, places, PMUX_SPE_PC);
	u8 op_bits = payload(bytes, places, PMUX_SPE_OP);
	static const u8 ops[][2] = {
		[PMUX_SPE_CLASS_OTHER] = { PMUX_OP_OTHER, PMUX_OP_OTHER },
		[PMUX_SPE_CLASS_MEMORY] = { PMUX_OP_LOAD, PMUX_OP_STORE },
		[PMUX_SPE_CLASS_BRANCH] = { PMUX_OP_BRANCH, PMUX_OP_BRANCH },
		{ PMUX_OP_UNKNOWN, PMUX_OP_UNKNOWN },
	};

	record->pc = whole_address(pc);
	record->target = whole_address(payload(bytes, places, PMUX_SPE_TARGET));
	record->previous_target = whole_address(payload(bytes, places, PMUX_SPE_PREVIOUS_TARGET));
	record->va = whole_address(payload(bytes, places, PMUX_SPE_VA));
	record->pa = payload(bytes, places, PMUX_SPE_PA) & PMUX_SPE_ADDRESS_BITS;
	record->ticks = payload(bytes, places, PMUX_SPE_TICKS);
	record->events = payload(bytes, places, PMUX_SPE_EVENTS);
	record->has = places->has;
	record->context = payload(bytes, places, PMUX_SPE_CONTEXT_EL1 +
						 !!(places->has & PMUX_HAS_CONTEXT_EL2));
	record->lat_total = payload(bytes, places, PMUX_SPE_LAT_TOTAL);
	record->lat_issue = payload(bytes, places, PMUX_SPE_LAT_ISSUE);
	record->lat_xlat = payload(bytes, places, PMUX_SPE_LAT_XLAT);
	record->source = payload(bytes, places, PMUX_SPE_SOURCE);
	record->el = pmux_field_get(PMUX_SPE_ADDRESS_EL, pc);
	record->op = ops[places->op_class][op_bits & 1];
	record->op_bits = op_bits;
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
static bool place(struct pmux_spe_places *places, const struct pmux_spe_packet *packet)
{
	int field = field_of(packet);

	if (field < 0)
		return true;
	if (places->has & 1U << field)
		return false;
	places->has |= 1U << field;
	places->offset[field] = places->size - packet->payload_size;
	places->bits[field] = UINT64_MAX >> (64 - 8 * packet->payload_size);
	if (field == PMUX_SPE_OP)
		places->op_class = packet->index;
	return true;
}

static enum walk_result walk(const struct pmux_spe_decoder *decoder, struct pmux_spe_places *places)
{
	*places = (struct pmux_spe_places){ .op_class = PMUX_SPE_CLASS_BRANCH + 1 };

	for (size_t at = decoder->at; at < decoder->size; at = decoder->at + places->size) {
		struct pmux_spe_packet packet = pmux_spe_packet_at(decoder->data, decoder->size, at);

		if (packet.type == PMUX_SPE_PACKET_CUT ||
		    (packet.type == PMUX_SPE_PACKET_PAD && packet.size == decoder->size - at))
			return CUT;
		if (packet.type == PMUX_SPE_PACKET_BAD ||
		    places->size + packet.size > MAX_RECORD_SIZE)
			return DAMAGED;
		places->size += packet.size;
		if (!place(places, &packet))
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
	for (decoder->at++; decoder->at + 9 <= decoder->size; decoder->at++)
		if (is_likely_start(decoder->data + decoder->at))
			return;
	decoder->at = decoder->size;
}

static bool skip_padding(struct pmux_spe_decoder *decoder)
{
	while (decoder->at < decoder->size) {
		struct pmux_spe_packet packet =
			pmux_spe_packet_at(decoder->data, decoder->size, decoder->at);

		if (packet.type != PMUX_SPE_PACKET_PAD)
			return true;
		decoder->at += packet.size;
	}
	return false;
}

/* Move to the start of the next whole record. */
static bool find_record(struct pmux_spe_decoder *decoder, struct pmux_spe_places *places)
{
	bool counted = false;

	while (skip_padding(decoder)) {
		enum walk_result result = walk(decoder, places);

		/* A terminator alone is the tail of a record whose start is lost. */
		if (result == WHOLE && (places->has & ~PMUX_HAS_TICKS))
			return true;
		if (result == CUT) {
			decoder->cut++;
			decoder->at = decoder->size;
			break;
		}
		decoder->damaged += !counted;
		counted = true;
		if (result == WHOLE)
			decoder->at += places->size;
		else
			resynchronise(decoder);
	}
	return false;
}

static bool next_by_packets(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record,
			    struct pmux_spe_places *places)
{
	u8 copy[MAX_RECORD_SIZE + sizeof(u64)];

	if (!find_record(decoder, places))
		return false;
	memcpy(copy, decoder->data + decoder->at, places->size);
	memset(copy + places->size, 0, sizeof(u64));
	extract(copy, places, record);
	decoder->at += places->size;
	return true;
}

bool pmux_spe_next_general(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record)
{
	struct pmux_spe_places places;

	return next_by_packets(decoder, record, &places);
}

static bool has_room_to_match(const struct pmux_spe_decoder *decoder)
{
	return decoder->size - decoder->at >= PMUX_SPE_LAYOUT_BYTES + sizeof(u64);
}

static __attribute__((__noinline__)) bool next_and_learn(struct pmux_spe_decoder *decoder,
							 struct pmux_spe_record *record)
{
	struct pmux_spe_places places;
	const u8 *bytes;

	if (!next_by_packets(decoder, record, &places))
		return false;
	bytes = decoder->data + decoder->at - places.size;
	if (has_room_to_match(decoder) && !pmux_spe_layouts_match(&decoder->layouts, bytes))
		pmux_spe_layouts_learn(&decoder->layouts, bytes, &places);
	return true;
}

bool pmux_spe_next(struct pmux_spe_decoder *decoder, struct pmux_spe_record *record)
{
	const struct pmux_spe_places *places;
	const u8 *bytes;

	if (decoder->at < decoder->size && !decoder->data[decoder->at])
		decoder->at += pmux_spe_packet_at(decoder->data, decoder->size, decoder->at).size;
	if (unlikely(!has_room_to_match(decoder)))
		return next_and_learn(decoder, record);

	bytes = decoder->data + decoder->at;
	__builtin_prefetch(bytes + 2048);
	places = pmux_spe_layouts_match(&decoder->layouts, bytes);
	if (unlikely(!places))
		return next_and_learn(decoder, record);
	decoder->at += places->size;
	extract(bytes, places, record);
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
