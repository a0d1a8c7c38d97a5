/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of planning that choose counters, and their groups. */
#ifndef PMUX_STAT_COUNTERS_H
#define PMUX_STAT_COUNTERS_H

#include "stat/plan.h"

/* Counters of its own for a typed {group}. Fails if it cannot fit. */
int pmux_stat_plan_group(struct pmux_stat_plan *plan, const struct pmux_event *events, size_t count,
			 size_t *counters);
/* Counters for a formula's core events: in one group, shared with other formulas where they fit. */
void pmux_stat_plan_formula(struct pmux_stat_plan *plan, const char *name,
			    const struct pmux_event *events, size_t count, size_t *counters);
/* A counter for a row: one that no other row shows, or else a new one. */
size_t pmux_stat_plan_single(struct pmux_stat_plan *plan, const struct pmux_event *event);
/* Add a row that shows @counter. The plan takes ownership of @name. */
void pmux_stat_plan_row(struct pmux_stat_plan *plan, char *name, size_t counter);

/* Narrow an event with no level of its own to the request's. */
static inline void pmux_stat_request_levels(const struct pmux_stat_request *request,
					    struct pmux_event *event)
{
	if (event->user == event->kernel) {
		event->user = !request->no_user;
		event->kernel = !request->no_kernel;
	}
}

#endif
