/* SPDX-License-Identifier: GPL-2.0-only */
/* An uncore unit as a PMU of perf. */
#ifndef ARMPMU_X_UNCORE_EVENTS_H
#define ARMPMU_X_UNCORE_EVENTS_H

#include "uncore/unit.h"

/* A file of the PMU's "events" or "format" directory, which holds @text. */
#define ARMPMU_X_UNCORE_ATTR(name, number, text)			\
	(&((struct perf_pmu_events_attr[]){ {				\
		.attr = __ATTR(name, 0444, perf_event_sysfs_show, NULL),	\
		.id = (number),						\
		.event_str = (text),					\
	} })[0].attr.attr)

/* "cpumask", and for a DSU "associated_cpus". */
extern const struct attribute_group armpmu_x_uncore_cpus_group;

int armpmu_x_uncore_register(struct armpmu_x_uncore *unit);

#endif
