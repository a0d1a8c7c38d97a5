/* SPDX-License-Identifier: GPL-2.0-only */
/* Running the workloads over event numbers. */
#ifndef PMUX_DISCOVER_EVENTS_H
#define PMUX_DISCOVER_EVENTS_H

#include "discover/rig.h"
#include "output/json.h"

#define PMUX_EVENT_CODES 0x10000

struct pmux_event_codes {
	u64 bits[PMUX_EVENT_CODES / 64];
};

static inline bool pmux_event_codes_has(const struct pmux_event_codes *codes, u32 code)
{
	return codes->bits[code / 64] & BIT_ULL(code % 64);
}

/*
 * Add a list of numbers, ranges, names and "all" to @codes, or explain what is wrong with it.
 * The list is cut up in place.
 */
int pmux_event_codes_parse(char *list, struct pmux_event_codes *codes);

/*
 * Without @codes, try those that PMCEID declares and, beyond its reach, those that the core's
 * table or the architecture names. @rig has its caches. NULL after a failure.
 */
json_t *pmux_discover_events(struct pmux_rig *rig, const struct pmux_event_codes *codes);

#endif
