/* SPDX-License-Identifier: GPL-2.0-only */
/* Events, metrics and groups from a file in Arm's telemetry JSON format. */
#ifndef PMUX_EVENTS_TELEMETRY_H
#define PMUX_EVENTS_TELEMETRY_H

#include "events/telemetry_file.h"

/* Add to @core what the file holds. An entry replaces a built-in one of the same name. */
int pmux_telemetry_apply(const struct pmux_telemetry *file, struct pmux_core *core);

#endif
