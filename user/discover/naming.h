/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for a core's event numbers, from the verdicts on them. */
#ifndef PMUX_DISCOVER_NAMING_H
#define PMUX_DISCOVER_NAMING_H

#include "discover/verdict.h"
#include "events/core.h"

/*
 * Do so many numbers count what other names say that the architecture's numbering does not hold?
 * If it holds, a number that is only unchecked keeps its name, however like another it behaves.
 */
bool pmux_findings_are_renumbered(const struct pmux_finding *findings, size_t count);
/* The "events" object of a telemetry file. A name whose number is wrong is marked "unsupported". */
json_t *pmux_findings_name(const struct pmux_finding *findings, size_t count,
			   const struct pmux_workloads *workloads, const struct pmux_core *core);

#endif
