/* SPDX-License-Identifier: GPL-2.0-only */
/* Planning uncore events: a counter for each instance of a PMU, and one for their sum. */
#ifndef PMUX_STAT_PLAN_UNCORE_H
#define PMUX_STAT_PLAN_UNCORE_H

#include "stat/plan.h"

/* Add the rows of a typed event. */
int pmux_stat_plan_uncore_rows(struct pmux_stat_plan *plan, const struct pmux_event *event);
/*
 * Set the counters of those of @metric's @events that are the uncore's, among which its
 * duration_time is put. -ENXIO, and then silent if @optional, means that the mesh has none of the
 * nodes that it is about.
 */
int pmux_stat_plan_uncore_formula(struct pmux_stat_plan *plan, struct pmux_metric *metric,
				  struct pmux_event *events, bool optional);
/* Put before the last metric a copy for each instance, if its events have the same ones. */
void pmux_stat_plan_uncore_instances(struct pmux_stat_plan *plan);

#endif
