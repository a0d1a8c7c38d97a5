// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <strings.h>

#include "armpmu_x_uncore_events.h"
#include "events/uncore_names.h"
#include "util/alloc.h"

#define LISTED(name, number) { #name, number, false },

/* A DSU uses the architecture's numbers, and WindowsPerf gives it the architecture's names. */
static const struct pmux_uncore_name dsu[] = {
	ARMPMU_X_DSU_EVENTS(LISTED)
	{ "cpu_cycles", 0x11, true },
	{ "chain", 0x1e, true },
	{ "bus_access_rd", 0x60, true },
	{ "bus_access_wr", 0x61, true },
	{ "l3d_cache_rd", 0xa0, true },
	{ "l3d_cache_wr", 0xa1, true },
	{ "l3d_cache_refill_rd", 0xa2, true },
	{ "l3d_cache_refill_wr", 0xa3, true },
};

static const struct pmux_uncore_name clk[] = { ARMPMU_X_DMC_CLK_EVENTS(LISTED) };
static const struct pmux_uncore_name clkdiv2[] = { ARMPMU_X_DMC_CLKDIV2_EVENTS(LISTED) };

const struct pmux_uncore_names pmux_dsu_names = { "a DSU", "", dsu, ARRAY_SIZE(dsu) };
const struct pmux_uncore_names pmux_dmc_clk_names = {
	"a DMC-620's counters 8 and 9", "clk_", clk, ARRAY_SIZE(clk),
};
const struct pmux_uncore_names pmux_dmc_clkdiv2_names = {
	"a DMC-620's counters 0 to 7", "clkdiv2_", clkdiv2, ARRAY_SIZE(clkdiv2),
};

const struct pmux_uncore_name *pmux_uncore_name_find(const struct pmux_uncore_names *names,
						     const char *name)
{
	if (!strncasecmp(name, names->prefix, strlen(names->prefix)))
		name += strlen(names->prefix);
	pmux_array_for_each(each, names->list, names->count)
		if (!strcasecmp(each->name, name))
			return each;
	return NULL;
}

const char *pmux_uncore_name_of(const struct pmux_uncore_names *names, u64 number)
{
	pmux_array_for_each(each, names->list, names->count)
		if (each->number == number)
			return each->name;
	return NULL;
}
