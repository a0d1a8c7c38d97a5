/* SPDX-License-Identifier: GPL-2.0-only */
/* The framing of SPE packets: their types, sizes and payloads. */
#ifndef PMUX_SPE_PACKET_H
#define PMUX_SPE_PACKET_H

#include "util/base.h"

enum pmux_spe_packet_type {
	PMUX_SPE_PACKET_BAD,		/* one byte that starts no packet */
	PMUX_SPE_PACKET_CUT,		/* the buffer ends inside the packet */
	PMUX_SPE_PACKET_PAD,		/* a run of padding, or an alignment packet */
	PMUX_SPE_PACKET_END,
	PMUX_SPE_PACKET_TIMESTAMP,
	PMUX_SPE_PACKET_EVENTS,
	PMUX_SPE_PACKET_SOURCE,
	PMUX_SPE_PACKET_CONTEXT,
	PMUX_SPE_PACKET_OPERATION,
	PMUX_SPE_PACKET_ADDRESS,
	PMUX_SPE_PACKET_COUNTER,
};

enum pmux_spe_address_index {
	PMUX_SPE_ADDRESS_PC,
	PMUX_SPE_ADDRESS_TARGET,
	PMUX_SPE_ADDRESS_VA,
	PMUX_SPE_ADDRESS_PA,
	PMUX_SPE_ADDRESS_PREVIOUS_TARGET,
};

enum pmux_spe_class {
	PMUX_SPE_CLASS_OTHER,
	PMUX_SPE_CLASS_MEMORY,
	PMUX_SPE_CLASS_BRANCH,
};

#define PMUX_SPE_ADDRESS_BITS	GENMASK_ULL(55, 0)
#define PMUX_SPE_ADDRESS_EL	GENMASK_ULL(62, 61)

struct pmux_spe_packet {
	enum pmux_spe_packet_type type;
	u8 index;			/* of an address, counter or context; an op's class */
	u8 payload_size;		/* the payload is the packet's last bytes */
	size_t size;			/* never 0 */
	u64 payload;
};

/* The packet at offset @at, which is less than @size. */
struct pmux_spe_packet pmux_spe_packet_at(const u8 *data, size_t size, size_t at);

#endif
