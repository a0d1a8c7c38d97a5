/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a plan that perf_event_open() carries out. */
#ifndef PMUX_RECORD_PLAN_SOURCES_H
#define PMUX_RECORD_PLAN_SOURCES_H

#include "record/plan.h"

/* Fill in @plan->sources, after its typed events have been parsed. Explained. */
int pmux_record_plan_sources(struct pmux_record_plan *plan, const struct pmux_record_opts *opts);

#endif
