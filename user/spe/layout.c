// SPDX-License-Identifier: GPL-2.0-only
#include "spe/layout.h"
#include "spe/packet.h"

static struct pmux_spe_layout *free_slot(struct pmux_spe_layouts *layouts)
{
	if (layouts->count < PMUX_SPE_LAYOUTS)
		return &layouts->known[layouts->count++];
	return &layouts->known[layouts->evictions++ % PMUX_SPE_LAYOUTS];
}

void pmux_spe_layouts_learn(struct pmux_spe_layouts *layouts, const u8 *record,
			    const struct pmux_spe_places *places)
{
	u8 fixed[PMUX_SPE_LAYOUT_BYTES] = {};
	struct pmux_spe_layout *layout;
	struct pmux_spe_packet packet;

	if (places->size > PMUX_SPE_LAYOUT_BYTES)
		return;
	for (size_t at = 0; at < places->size; at += packet.size) {
		packet = pmux_spe_packet_at(record, places->size, at);
		/* An alignment packet's length depends on where the record lies. */
		if (packet.type == PMUX_SPE_PACKET_PAD && record[at])
			return;
		memset(fixed + at, 0xff, packet.size - packet.payload_size);
	}
	layout = free_slot(layouts);
	*layout = (struct pmux_spe_layout){ .places = *places };
	memcpy(layout->fixed, fixed, sizeof(fixed));
	memcpy(layout->expected, record, places->size);
}
