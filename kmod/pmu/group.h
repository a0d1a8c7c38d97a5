/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A group is a leader event and its siblings. They are on a CPU's counters together, or
 * not at all.
 */
#ifndef ARMPMU_X_PMU_GROUP_H
#define ARMPMU_X_PMU_GROUP_H

#include <linux/list.h>

#include "core/context.h"
#include "pmu/counter.h"

/* One event of a session, on one CPU. */
struct armpmu_x_pmu_event {
	struct armpmu_x_counter *counter; /* while the group is scheduled in */
	struct armpmu_x_counter *pinned; /* in a sampled group: the counter that it keeps */
	u32 enabled_type;		/* PMEVTYPER, with the event's exception levels */
	u32 disabled_type;		/* PMEVTYPER, with every level excluded */
	enum armpmu_x_kind kind;
	bool user_only;
	u32 flags;			/* ARMPMU_X_COUNT_* */
	u32 disturbances;		/* the counter's, when the group was scheduled in */
	u64 count;			/* while scheduled in, add the counter's total to this */
	u64 time_absent;		/* enabled, while perf had taken its counter away */
	u64 time_running;		/* as last read */
	u64 absence_at_enable;		/* the counter's, when the filter was last enabled */
	struct armpmu_x_count accounted; /* the part that has been added to threads */
};

struct armpmu_x_group {
	struct list_head link;		/* in the rotation list, if counted and attached */
	struct armpmu_x_context *context;
	struct armpmu_x_pmu_event *events; /* the leader, then its siblings */
	u32 nr_events;
	u32 index;			/* of the leader, among the session's events */
	struct armpmu_x_sampler *sampler; /* NULL if the group is only counted */
	bool yields;			/* it takes spare counters only */
	bool scheduled;
	bool enabled;			/* scheduled, and its filters are enabled */
	u8 needs[ARMPMU_X_NR_KINDS];	/* how many counters of each kind */
	u64 time_running;		/* while scheduled in, add the context's time to this */
};

static inline bool armpmu_x_pmu_event_is_supported(const struct armpmu_x_pmu_event *event)
{
	return !(event->flags & ARMPMU_X_COUNT_UNSUPPORTED);
}

#define armpmu_x_for_each_group_event(event, group) \
	for ((event) = (group)->events; (event) < (group)->events + (group)->nr_events; (event)++)

/* On the CPU, with interrupts off. Give each supported event a counter before scheduling in. */
void armpmu_x_group_sched_in(struct armpmu_x_group *group, u64 now);
void armpmu_x_group_sched_out(struct armpmu_x_group *group, u64 now);
void armpmu_x_group_filter_enable(struct armpmu_x_group *group, u64 now);
/* If the target has @stayed_in_kernel since then, an absent user-only event has missed nothing. */
void armpmu_x_group_filter_disable(struct armpmu_x_group *group, u64 now, bool stayed_in_kernel);
/* Add to a thread's @counts what the group has counted since the last call. */
void armpmu_x_group_account(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts);

/* Likewise on the CPU, or from any CPU while the context is detached. */
u64 armpmu_x_pmu_event_read(const struct armpmu_x_pmu_event *event);
void armpmu_x_group_read(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts);

#endif
