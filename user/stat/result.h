/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw counts, summed by CPU, thread or cgroup, scaled for multiplexing, and averaged over runs. */
#ifndef PMUX_STAT_RESULT_H
#define PMUX_STAT_RESULT_H

#include "armpmu_x.h"
#include "stat/plan.h"
#include "workload/cgroups.h"

/*
 * Which physical core a CPU is a thread of, in the numbers that perf prints.
 * With a device tree, core numbers start again in each cluster.
 */
struct pmux_topology {
	int socket, die, cluster;
	int core;		/* -1 if the CPU is offline: sysfs then has no topology for it */
};

/* Totals since the start of a run. Each CPU and each part has a count for each counter. */
struct pmux_stat_counts {
	struct armpmu_x_count *cpu_counts;
	struct armpmu_x_count *part_counts;	/* of each thread or cgroup */
	struct armpmu_x_count *anywhere;	/* one more CPU: counts tied to no CPU */
	struct armpmu_x_count *uncore;		/* one for each of the plan's sources */
	struct armpmu_x_thread *threads;
	const struct pmux_cgroup *cgroups;
	bool hides_idle;			/* a part that did not run gets no scope */
	const u32 *cpus;
	const struct pmux_topology *topology;	/* of each CPU; only for PMUX_PER_CORE */
	size_t nr_cpus, nr_parts;
	u64 time;				/* ns spent counting */
	u64 missed_threads, dropped_threads;
};

/* From best to worst. What is made from several counts has the worst of their statuses. */
enum pmux_count_status {
	PMUX_COUNTED,
	PMUX_SCALED,
	PMUX_DISTURBED,
	PMUX_NOT_COUNTED,
	PMUX_NOT_SUPPORTED,
};

struct pmux_value {
	enum pmux_count_status status;
	u64 count;		/* scaled to the whole time */
	double factor;		/* if sysfs gives one: @count times this is in the event's unit */
	u64 raw;
	u64 enabled, running;	/* ns */
	bool blocked;		/* a hidden event that ran but never counted: not supported */
	double spread;		/* of a mean: its standard error, as a percentage of it */
};

/* What one set of counts covers: a CPU, a core, a thread, a cgroup, or the total. */
struct pmux_scope {
	int cpu;			/* or -1; of a core, its first */
	unsigned int nr_cpus;		/* of a core; otherwise 0 */
	struct pmux_topology topology;	/* of a core */
	struct armpmu_x_thread thread;	/* its tid is 0 if this is no thread */
	const char *cgroup;		/* or NULL */
	struct pmux_value *values;	/* one for each counter */
	const struct pmux_value **runs;	/* of a mean: the values of each run */
	size_t nr_runs;
};

enum pmux_breakdown {
	PMUX_IN_TOTAL,
	PMUX_PER_CPU,
	PMUX_PER_CORE,
	PMUX_PER_THREAD,
	PMUX_PER_CGROUP,
};

struct pmux_result {
	enum pmux_breakdown by;
	struct pmux_scope *scopes;	/* as @by says; last the total */
	size_t nr_scopes;
	u64 elapsed;			/* ns */
	double elapsed_spread;
	u64 time;			/* of an interval: its end, from the start */
	size_t runs;			/* of a mean; otherwise 0 */
};

/* What was counted between two readings. @before may be zeroed. */
struct pmux_result pmux_result_between(const struct pmux_stat_plan *plan,
				       const struct pmux_stat_counts *before,
				       const struct pmux_stat_counts *after,
				       enum pmux_breakdown by);
/* The mean of runs that have the same scopes, and that outlive it. */
struct pmux_result pmux_result_mean(const struct pmux_stat_plan *plan,
				    const struct pmux_result *runs, size_t count);
void pmux_result_free(struct pmux_result *result);
void pmux_stat_counts_free(struct pmux_stat_counts *counts);

const char *pmux_count_status_name(enum pmux_count_status status);
/* "cpu", "core", "thread" or "cgroup"; NULL for PMUX_IN_TOTAL. */
const char *pmux_breakdown_name(enum pmux_breakdown by);

static inline bool pmux_value_exists(const struct pmux_value *value)
{
	return value->status < PMUX_NOT_COUNTED;
}

/* The count in the event's unit. */
static inline double pmux_value_amount(const struct pmux_value *value)
{
	return (double)value->count * (value->factor ?: 1);
}

/* The percentage of its time that the event spent on a counter. */
static inline double pmux_value_share(const struct pmux_value *value)
{
	return value->enabled ? 100 * (double)value->running / (double)value->enabled : 0;
}

static inline const struct pmux_scope *pmux_result_total(const struct pmux_result *result)
{
	return &result->scopes[result->nr_scopes - 1];
}

static inline bool pmux_scope_is_total(const struct pmux_scope *scope)
{
	return scope->cpu < 0 && !scope->thread.tid && !scope->cgroup;
}

/* How many of the first scopes make up the whole: all but the total, or else the total alone. */
static inline size_t pmux_result_nr_parts(const struct pmux_result *result)
{
	return result->nr_scopes - 1 ?: 1;
}

#endif
