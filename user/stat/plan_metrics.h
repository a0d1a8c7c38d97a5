/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics of a plan: those that -m names, and the top-down tree. */
#ifndef PMUX_STAT_PLAN_METRICS_H
#define PMUX_STAT_PLAN_METRICS_H

#include "stat/plan.h"

/* Add the metrics and groups in a comma-separated list. A group's plain events go to @sets. */
int pmux_stat_plan_metrics(struct pmux_stat_plan *plan, const struct pmux_stat_request *request,
			   const char *names, struct pmux_event_list *sets);
int pmux_stat_plan_topdown(struct pmux_stat_plan *plan, const struct pmux_stat_request *request);

#endif
