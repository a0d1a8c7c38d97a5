/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the DSU's and the DMC-620's events, for where sysfs does not give them. */
#ifndef PMUX_EVENTS_UNCORE_NAMES_H
#define PMUX_EVENTS_UNCORE_NAMES_H

#include "util/base.h"

struct pmux_uncore_name {
	const char *name;
	u16 number;
	bool unlisted;		/* no driver puts it in sysfs */
};

/* The events of one kind of counter. */
struct pmux_uncore_names {
	const char *counters;	/* for messages */
	const char *prefix;	/* of the names in sysfs */
	const struct pmux_uncore_name *list;
	size_t count;
};

extern const struct pmux_uncore_names pmux_dsu_names, pmux_dmc_clk_names, pmux_dmc_clkdiv2_names;

/* In any letter case, with or without the prefix. NULL if there is none. */
const struct pmux_uncore_name *pmux_uncore_name_find(const struct pmux_uncore_names *names,
						     const char *name);
/* NULL if it has none. */
const char *pmux_uncore_name_of(const struct pmux_uncore_names *names, u64 number);

#endif
