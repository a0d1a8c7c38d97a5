/* SPDX-License-Identifier: GPL-2.0-only */
/* What SPE's data-source codes mean, from where the data was put when each was seen. */
#ifndef PMUX_DISCOVER_SOURCE_CODES_H
#define PMUX_DISCOVER_SOURCE_CODES_H

#include "output/json.h"
#include "spe/sources.h"

#define PMUX_PLACEMENT_LOADS 256

struct pmux_sampled_load {
	u16 code;
	u16 latency;			/* without the waits to issue and to translate */
};

/* Data that was put in one place, and the loads of it that SPE sampled. */
struct pmux_placement {
	struct pmux_spe_source place;	/* but for its code */
	struct pmux_sampled_load loads[PMUX_PLACEMENT_LOADS];
	size_t count;
};

/*
 * A row for each code. The @placements go outwards from level 1 to memory, and then to the peers,
 * each with clean lines and then with modified ones.
 */
json_t *pmux_source_codes_infer(const struct pmux_placement *placements, size_t count);
/* A row for each placement, with how often it gave each code. */
json_t *pmux_placements_json(const struct pmux_placement *placements, size_t count);

#endif
