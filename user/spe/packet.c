// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "spe/packet.h"

static enum pmux_spe_packet_type type_of(u8 header)
{
	switch (header) {
	case 0x71:
		return PMUX_SPE_PACKET_TIMESTAMP;
	case 0x42: case 0x52: case 0x62: case 0x72:
		return PMUX_SPE_PACKET_EVENTS;
	case 0x43: case 0x53: case 0x63: case 0x73:
		return PMUX_SPE_PACKET_SOURCE;
	case 0x64 ... 0x67:
		return PMUX_SPE_PACKET_CONTEXT;
	case 0x48 ... 0x4b:
		return PMUX_SPE_PACKET_OPERATION;
	case 0xb0 ... 0xb7:
		return PMUX_SPE_PACKET_ADDRESS;
	case 0x98 ... 0x9f:
		return PMUX_SPE_PACKET_COUNTER;
	default:
		return PMUX_SPE_PACKET_BAD;
	}
}

static struct pmux_spe_packet bare(enum pmux_spe_packet_type type, size_t size)
{
	return (struct pmux_spe_packet){ .type = type, .size = size };
}

/* @header_size is 2 if the header is extended; only addresses and counters can be. */
static struct pmux_spe_packet with_payload(const u8 *bytes, size_t left, size_t header_size)
{
	u8 header = bytes[header_size - 1];
	struct pmux_spe_packet packet = {
		.type = type_of(header),
		.index = header & 3,
		.payload_size = 1 << (header >> 4 & 3),
	};

	if (packet.type == PMUX_SPE_PACKET_ADDRESS || packet.type == PMUX_SPE_PACKET_COUNTER)
		packet.index = (header & 7) + (header_size == 2 ? (bytes[0] & 3) * 8 : 0);
	else if (packet.type == PMUX_SPE_PACKET_BAD || header_size == 2)
		return bare(PMUX_SPE_PACKET_BAD, 1);

	packet.size = header_size + packet.payload_size;
	if (packet.size > left)
		return bare(PMUX_SPE_PACKET_CUT, left);
	for (size_t i = packet.size; i > header_size; i--)
		packet.payload = packet.payload << 8 | bytes[i - 1];
	return packet;
}

static size_t padding_size(const u8 *bytes, size_t left)
{
	static const u8 zeros[8];
	size_t size = 1;

	while (left - size >= sizeof(zeros) && !memcmp(bytes + size, zeros, sizeof(zeros)))
		size += sizeof(zeros);
	while (size < left && !bytes[size])
		size++;
	return size;
}

struct pmux_spe_packet pmux_spe_packet_at(const u8 *data, size_t size, size_t at)
{
	const u8 *bytes = data + at;
	size_t left = size - at;

	if (bytes[0] == 0x00)
		return bare(PMUX_SPE_PACKET_PAD, padding_size(bytes, left));
	if (bytes[0] == 0x01)
		return bare(PMUX_SPE_PACKET_END, 1);
	if ((bytes[0] & 0xfc) != 0x20)
		return with_payload(bytes, left, 1);
	if (left < 2)
		return bare(PMUX_SPE_PACKET_CUT, left);
	if (bytes[1])
		return with_payload(bytes, left, 2);
	return bare(PMUX_SPE_PACKET_PAD,
		    MIN(roundup(at + 2, (size_t)2 << (bytes[0] & 3)), size) - at);
}
