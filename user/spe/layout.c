// SPDX-License-Identifier: GPL-2.0-only
#include "spe/layout.h"
#include "spe/packet.h"

/* Records turned away by a full set before it is emptied. Relearning at once would thrash. */
#define MAX_REJECTED 4096

void pmux_spe_layouts_clear(struct pmux_spe_layouts *layouts)
{
	layouts->count = 0;
	layouts->nr_probes = 0;
	layouts->nr_rejected = 0;
	memset(layouts->probes, 0, PMUX_SPE_MIN_PROBES * sizeof(*layouts->probes));
}

static bool is_fixed(const struct pmux_spe_layout *layout, size_t at)
{
	return ((const u8 *)layout->fixed)[at];
}

static u8 expected(const struct pmux_spe_layout *layout, size_t at)
{
	return ((const u8 *)layout->expected)[at];
}

static bool differ_at(const struct pmux_spe_layout *a, const struct pmux_spe_layout *b, size_t at)
{
	return is_fixed(a, at) && is_fixed(b, at) && expected(a, at) != expected(b, at);
}

static void teach_probe(struct pmux_spe_layouts *layouts, unsigned int probe, unsigned int number)
{
	const struct pmux_spe_layout *layout = &layouts->known[number];
	size_t at = layouts->probes[probe].at;

	for (unsigned int byte = 0; byte <= UINT8_MAX; byte++)
		if (!is_fixed(layout, at) || byte == expected(layout, at))
			layouts->probes[probe].allowed[byte] |= 1U << number;
}

/* Two layouts have the same packets up to a point, and there both have a header. */
static void tell_apart(struct pmux_spe_layouts *layouts, const struct pmux_spe_layout *a,
		       const struct pmux_spe_layout *b)
{
	unsigned int probe;
	size_t at = 0;

	for (probe = 0; probe < layouts->nr_probes; probe++)
		if (differ_at(a, b, layouts->probes[probe].at))
			return;
	while (!differ_at(a, b, at))
		at++;
	layouts->probes[layouts->nr_probes++] = (struct pmux_spe_probe){ .at = at };
	for (unsigned int number = 0; number < layouts->count; number++)
		teach_probe(layouts, probe, number);
}

static void add(struct pmux_spe_layouts *layouts, const struct pmux_spe_layout *layout)
{
	unsigned int number = layouts->count++;

	layouts->known[number] = *layout;
	for (unsigned int probe = 0; probe < MAX(layouts->nr_probes, PMUX_SPE_MIN_PROBES);
	     probe++)
		teach_probe(layouts, probe, number);
	for (unsigned int other = 0; other < number; other++)
		tell_apart(layouts, &layouts->known[other], layout);
}

void pmux_spe_layouts_learn(struct pmux_spe_layouts *layouts, const u8 *record,
			    const struct pmux_spe_field_offsets *offsets)
{
	struct pmux_spe_layout layout;
	struct pmux_spe_packet packet;

	if (offsets->size > PMUX_SPE_LAYOUT_BYTES)
		return;
	if (layouts->count == PMUX_SPE_LAYOUTS) {
		if (++layouts->nr_rejected < MAX_REJECTED)
			return;
		pmux_spe_layouts_clear(layouts);
	}
	layout = (struct pmux_spe_layout){ .offsets = *offsets };
	for (size_t at = 0; at < offsets->size; at += packet.size) {
		packet = pmux_spe_packet_at(record, offsets->size, at);
		/* An alignment packet's length depends on where the record lies. */
		if (packet.type == PMUX_SPE_PACKET_PAD && record[at])
			return;
		memset((u8 *)layout.fixed + at, 0xff, packet.size - packet.payload_size);
	}
	memcpy(layout.expected, record, offsets->size);
	add(layouts, &layout);
}
