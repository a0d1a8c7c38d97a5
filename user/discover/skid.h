/* SPDX-License-Identifier: GPL-2.0-only */
/* How many instructions run between the event that overflows a counter and its interrupt. */
#ifndef PMUX_DISCOVER_SKID_H
#define PMUX_DISCOVER_SKID_H

#include "discover/rig.h"
#include "output/json.h"

/* Which number among the "events" of @run counts loads; or -1. */
int pmux_skid_event(const json_t *run);
/* Sample event number @code, which counts loads. NULL after a failure. */
json_t *pmux_discover_skid(struct pmux_rig *rig, u16 code);

#endif
