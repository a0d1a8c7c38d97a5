/* SPDX-License-Identifier: GPL-2.0-only */
/* Describing a plan: as perf_event_attrs for the file's header, and as a phrase for the user. */
#ifndef PMUX_RECORD_PLAN_ATTRS_H
#define PMUX_RECORD_PLAN_ATTRS_H

#include "record/plan.h"

/* "cycles (4000 a second)", as a new string. */
char *pmux_record_plan_describe(const struct pmux_record_plan *plan);
/* Fill in @plan->header. This is the last step of pmux_record_plan_make(). */
void pmux_record_plan_header(struct pmux_record_plan *plan, const struct pmux_record_opts *opts,
			     const struct pmux_machine *machine);

#endif
