/* SPDX-License-Identifier: GPL-2.0-only */
/* Arm's telemetry file for a CMN mesh, which has a "component" for each kind of node. */
#ifndef PMUX_EVENTS_TELEMETRY_CMN_H
#define PMUX_EVENTS_TELEMETRY_CMN_H

#include "events/telemetry_file.h"

/* The mesh's clock, which nearly every formula uses. */
#define PMUX_CMN_CYCLES "arm_cmn/dtc_cycles/"

/*
 * Add the file's events and watchpoints to @core. Its metrics and groups are added to the objects
 * @metrics and @groups, as a core's file would have them: their formulas name only events.
 */
int pmux_telemetry_cmn_flatten(const struct pmux_telemetry *file, struct pmux_core *core,
			       json_t *metrics, json_t *groups);
/* Warn if this machine's mesh is another product than the file's. */
void pmux_telemetry_cmn_check_product(const struct pmux_telemetry *file);

#endif
