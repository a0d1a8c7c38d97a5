// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "uncore/metrics.h"
#include "util/alloc.h"

/* A cache line, and a burst of DDR4, have 64 bytes. duration_time is in nanoseconds. */
#define LINES_A_SECOND(lines)	lines " * 64 / (duration_time / 1e9)"
#define BANDWIDTH		"bytes per second"
#define DDR_BW			"ddr_bw"

/* A request that the memory controller turns away is sent, and counted, again. */
#define DDR_BW_OF_MESH(requests, retries) {							\
	.name = DDR_BW,										\
	.formula = LINES_A_SECOND("max(arm_cmn@" requests "@ - arm_cmn@" retries "@, 0)"),	\
	.unit = BANDWIDTH,									\
	.summary = "Reads and writes of DRAM, at 64 bytes for each request from the mesh.",	\
}

/* Of the rows with one name, the first that the machine can count is used. */
static const struct row {
	enum pmux_uncore_unit unit;
	const char *event;	/* that its PMU must have, or NULL */
	struct pmux_metric_info info;
} rows[] = {
	{ PMUX_UNCORE_DSU, NULL, {
		.name = "l3_bandwidth",
		.formula = LINES_A_SECOND("arm_dsu@l3d_cache@"),
		.unit = BANDWIDTH,
		.summary = "Traffic into the clusters' L3 caches, at 64 bytes for each access.",
	} },
	{ PMUX_UNCORE_DSU, NULL, {
		.name = "l3_miss_rate",
		.formula = "100 * arm_dsu@l3d_cache_refill@ / arm_dsu@l3d_cache@",
		.unit = "percent of L3 accesses",
		.summary = "Accesses to the clusters' L3 caches that had to fetch the line.",
	} },
	{ PMUX_UNCORE_DMC620, NULL, {
		.name = DDR_BW,
		.formula = LINES_A_SECOND("arm_dmc620@clkdiv2_rdwr@"),
		.unit = BANDWIDTH,
		.summary = "Reads and writes of DRAM, at 64 bytes for each command of a controller.",
	} },
	{ PMUX_UNCORE_CMN, "hns_mc_reqs_local_all",
	  DDR_BW_OF_MESH("hns_mc_reqs_local_all", "hns_mc_retries_local") },
	{ PMUX_UNCORE_CMN, NULL, DDR_BW_OF_MESH("hnf_mc_reqs", "hnf_mc_retries") },
};

static const struct pmux_group_info l3_cache = {
	.name = "l3_cache",
	.summary = "The clusters' shared caches, for the whole machine",
	.metrics = "l3_bandwidth l3_miss_rate",
};

static bool can_count(const struct pmux_pmus *pmus, const struct row *row)
{
	pmux_array_for_each(pmu, pmus->list, pmus->count)
		if (pmux_uncore_unit_of(pmu->name) == row->unit &&
		    (!row->event || pmux_pmu_names_find(pmux_pmu_events(pmu), row->event)))
			return true;
	return false;
}

static bool is_free(const struct pmux_core *core, const char *name)
{
	return !pmux_core_metric(core, name) && !pmux_core_group(core, name);
}

static void add_row(struct pmux_core_types *types, const struct row *row)
{
	pmux_for_each_core_type(type, types) {
		struct pmux_core *core = type->core;

		if (is_free(core, row->info.name))
			*pmux_array_push(core->metrics, core->nr_metrics) = row->info;
	}
}

void pmux_uncore_metrics_add(struct pmux_core_types *types, const struct pmux_pmus *pmus, bool all)
{
	pmux_array_for_each(row, rows, ARRAY_SIZE(rows))
		if (can_count(pmus, row))
			add_row(types, row);
	pmux_array_for_each(row, rows, ARRAY_SIZE(rows))
		if (all)
			add_row(types, row);
	pmux_for_each_core_type(type, types) {
		struct pmux_core *core = type->core;

		if (is_free(core, l3_cache.name) && pmux_core_metric(core, rows[0].info.name) &&
		    pmux_core_metric(core, rows[1].info.name))
			*pmux_array_push(core->groups, core->nr_groups) = l3_cache;
	}
}

char *pmux_uncore_metric_lack(const struct pmux_pmus *pmus, const struct pmux_metric_info *metric)
{
	pmux_array_for_each(row, rows, ARRAY_SIZE(rows))
		if (row->info.formula == metric->formula && !can_count(pmus, row))
			return strcmp(metric->name, DDR_BW) ? pmux_uncore_unit_lack(row->unit) :
							      pmux_uncore_memory_lack();
	return NULL;
}

bool pmux_uncore_metric_is_bandwidth(const struct pmux_metric_info *metric)
{
	pmux_array_for_each(row, rows, ARRAY_SIZE(rows))
		if (row->info.formula == metric->formula)
			return !strcmp(metric->unit, BANDWIDTH);
	return false;
}

bool pmux_uncore_metric_is_named(const char *name)
{
	pmux_array_for_each(row, rows, ARRAY_SIZE(rows))
		if (!strcasecmp(row->info.name, name))
			return true;
	return !strcasecmp(l3_cache.name, name);
}

const char *pmux_uncore_metric_of(enum pmux_uncore_unit unit)
{
	if (unit == PMUX_UNCORE_DSU)
		return l3_cache.name;
	return unit == PMUX_UNCORE_DMC620 || unit == PMUX_UNCORE_CMN ? DDR_BW : NULL;
}
