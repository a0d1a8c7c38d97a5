/* SPDX-License-Identifier: GPL-2.0-only */
/* The built-in metrics of the uncore. Their formulas depend on the units that a machine has. */
#ifndef PMUX_UNCORE_METRICS_H
#define PMUX_UNCORE_METRICS_H

#include "events/core_types.h"
#include "uncore/units.h"

/*
 * Add them to each type of core, unless a telemetry file has taken the name. With @all, add also
 * those that this machine cannot count.
 */
void pmux_uncore_metrics_add(struct pmux_core_types *types, const struct pmux_pmus *pmus, bool all);
/* If @metric is one of them and cannot be counted here, a new sentence on why. Otherwise NULL. */
char *pmux_uncore_metric_lack(const struct pmux_pmus *pmus, const struct pmux_metric_info *metric);
/* Whether @metric is one of them that assumes a size for each event. Its summary gives the size. */
bool pmux_uncore_metric_is_bandwidth(const struct pmux_metric_info *metric);
/* Whether @name is that of one of them, or of their group. */
bool pmux_uncore_metric_is_named(const char *name);
/* The name for -m that needs @unit, or NULL. */
const char *pmux_uncore_metric_of(enum pmux_uncore_unit unit);

#endif
