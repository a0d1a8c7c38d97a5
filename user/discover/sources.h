/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting data in each cache, in memory and in peers, and sampling loads of it with SPE. */
#ifndef PMUX_DISCOVER_SOURCES_H
#define PMUX_DISCOVER_SOURCES_H

#include "discover/rig.h"
#include "output/json.h"

/* @rig has its caches. NULL after a failure. */
json_t *pmux_discover_sources(struct pmux_rig *rig);

#endif
