/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing the counters and groups for the requested events and metrics. Touches no hardware. */
#ifndef PMUX_STAT_PLAN_H
#define PMUX_STAT_PLAN_H

#include "events/core_types.h"
#include "events/formula.h"
#include "uncore/event.h"

#define PMUX_CPU_CYCLES		0x11
#define PMUX_MAX_UNCORE_COUNTS	16384
#define PMUX_GROUP_SPANS_PMUS	"a group cannot span PMUs; drop the braces, or make a group for each"

struct pmux_stat_request {
	const char **events;		/* each -e */
	const char **metrics;		/* each -m */
	size_t nr_events, nr_metrics;
	unsigned int detail;		/* how many times -d was given */
	unsigned int topdown_levels;	/* 0: no top-down tree */
	bool no_user, no_kernel;	/* for whatever has no :u or :k of its own */
	const struct pmux_uncore *uncore;	/* NULL is a machine without any */
};

/* An uncore event to open. */
struct pmux_uncore_source {
	struct pmux_uncore_attr attr;
	unsigned int group;		/* as typed */
	size_t leader;			/* the source that leads it, or itself */
	size_t counter;			/* the first that uses it */
};

/* Of one instance of a PMU, or the sum of several. With no source, it is of an absent node: 0. */
struct pmux_uncore_count {
	size_t *sources;		/* the count is the sum of these */
	size_t nr_sources;
	const char *pmu;		/* NULL for a sum */
	size_t nr_parts;		/* of a sum: its instances' counters come just before it */
	bool is_part;
	bool is_time;			/* no count, but how long the plan's sources were enabled */
	struct pmux_count_measure measure;
};

/* One event to count. Several rows and metrics may share it. */
struct pmux_counter {
	struct pmux_event event;	/* its group is numbered by the plan, not as typed */
	enum pmux_support support;	/* the best of any CPU */
	struct pmux_cpus lacking;	/* the CPUs that cannot count it */
	bool shown;
	struct pmux_uncore_count uncore;	/* such a counter also has, and owns, event.name */
};

/* A count to show. */
struct pmux_stat_row {
	char *name;
	size_t counter;
};

struct pmux_metric {
	char *name;
	const struct pmux_metric_info *info;
	struct pmux_formula formula;
	size_t *counters;		/* one for each of the formula's events */
	unsigned int level;		/* in the top-down tree, from 1; 0 outside it */
	bool is_uncore;			/* it uses an uncore event */
	const char *pmu;		/* if it is the part of one instance; else NULL */
};

struct pmux_stat_plan {
	const struct pmux_core_types *core_types;
	struct pmux_counter *counters;
	struct pmux_stat_row *rows;
	struct pmux_metric *metrics;	/* the tree's first: each node, then its children */
	size_t nr_counters, nr_rows, nr_metrics;
	size_t nr_typed_rows;		/* the first rows: of -e and -d, or the default ones */
	unsigned int nr_groups;
	struct pmux_event_list typed;
	const struct pmux_event *spe;	/* to run in discard mode, or NULL */
	const struct pmux_uncore *uncore;
	struct pmux_uncore_source *sources;
	size_t nr_sources, nr_uncore_counters;
};

/* Free the plan whether or not this succeeds. pmux_uncore_is_lack() knows some of its errors. */
int pmux_stat_plan(const struct pmux_stat_request *request,
		   const struct pmux_core_types *core_types, struct pmux_stat_plan *plan);
void pmux_stat_plan_free(struct pmux_stat_plan *plan);
void pmux_metric_free(struct pmux_metric *metric);

static inline const struct pmux_core *pmux_stat_plan_core(const struct pmux_stat_plan *plan)
{
	return plan->core_types->types->core;
}

/* Whether the module is to count it. */
static inline bool pmux_counter_on_pmu(const struct pmux_counter *counter)
{
	return counter->event.kind == PMUX_EVENT_PMU && counter->support != PMUX_UNSUPPORTED;
}

static inline bool pmux_counter_is_uncore(const struct pmux_counter *counter)
{
	return counter->event.kind == PMUX_EVENT_UNCORE;
}

/* The uncore's time, or an absent node's 0. Either is the same for each instance. */
static inline bool pmux_counter_is_sourceless(const struct pmux_counter *counter)
{
	return pmux_counter_is_uncore(counter) && !counter->uncore.nr_sources;
}

#endif
