/* SPDX-License-Identifier: GPL-2.0-only */
/* The built-in tables. Each row names the cores that it holds for; an empty row ends a table. */
#ifndef PMUX_EVENTS_TABLES_H
#define PMUX_EVENTS_TABLES_H

#include "events/core.h"

enum {
	N1		= 1 << 0,
	N2_EARLY	= 1 << 1,	/* before r0p3: counts one stalled slot too many a cycle */
	N2_LATE		= 1 << 2,
	N3		= 1 << 3,
	V1		= 1 << 4,
	V2		= 1 << 5,
	V3		= 1 << 6,
	COMMON		= 1 << 7,	/* any other core */
	N2		= N2_EARLY | N2_LATE,
	ALL		= N1 | N2 | N3 | V1 | V2 | V3 | COMMON,
};

#define NOT(cores) (ALL & ~(cores))

/* Whatever a row says, an unknown core may have any event whose name does not begin so. */
#define PMUX_VENDOR_PREFIX "imp_"

/* The first level of the top-down tree, on cores without and with events for issue slots. */
#define BY_CYCLES	"frontend_stalled_cycles backend_stalled_cycles"
#define BY_SLOTS	"frontend_bound backend_bound retiring bad_speculation"

struct pmux_event_row {
	struct pmux_event_info info;
	u32 cores;
};

struct pmux_metric_row {
	struct pmux_metric_info info;
	u32 cores;
};

struct pmux_group_row {
	struct pmux_group_info info;
	u32 cores;
};

extern const struct pmux_event_row pmux_event_rows[];
extern const struct pmux_metric_row pmux_metric_rows[];
extern const struct pmux_group_row pmux_group_rows[];

#endif
