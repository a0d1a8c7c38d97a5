/* SPDX-License-Identifier: GPL-2.0-only */
/* Events that are on one CPU's counters together, or not at all. */
#ifndef ARMPMU_X_PMU_GROUP_H
#define ARMPMU_X_PMU_GROUP_H

#include <linux/list.h>

#include "core/cpu.h"

struct armpmu_x_pmu_event {
	struct armpmu_x_counter *counter; /* while the group is placed */
	struct armpmu_x_counter *pinned; /* a sampled group's own */
	u32 enabled_type;
	u32 disabled_type;
	enum armpmu_x_kind kind;
	u32 flags;			/* ARMPMU_X_COUNT_* */
	u32 disturbances;		/* the counter's, when last looked at */
	u64 count;			/* while placed, less the counter's own total */
	struct armpmu_x_count accounted; /* the part already credited to threads */
};

struct armpmu_x_group {
	struct list_head link;		/* in the CPU's schedule, if counted and attached */
	struct armpmu_x_context *context;
	struct armpmu_x_pmu_event *events;
	u32 nr_events;
	struct armpmu_x_sampler *sampler; /* NULL if it is only counted */
	bool yields;
	bool scheduled;
	u8 needs[ARMPMU_X_NR_KINDS];
	u64 time_running;		/* while placed, less the context's time */
};

static inline bool armpmu_x_pmu_event_is_supported(const struct armpmu_x_pmu_event *event)
{
	return !(event->flags & ARMPMU_X_COUNT_UNSUPPORTED);
}

#define armpmu_x_for_each_group_event(event, group) \
	for ((event) = (group)->events; (event) < (group)->events + (group)->nr_events; (event)++)

#define armpmu_x_for_each_group(group, context) \
	for ((group) = (context)->groups; (group) < (context)->groups + (context)->nr_groups; (group)++)

int armpmu_x_groups_create(struct armpmu_x_context *context);
void armpmu_x_groups_destroy(struct armpmu_x_context *context);

/* Under the claims lock, while the context is not started. */
int armpmu_x_groups_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
void armpmu_x_groups_detach(struct armpmu_x_context *context);

/* On the CPU, with interrupts off. Before it is placed, each member is given a counter. */
void armpmu_x_group_sched_in(struct armpmu_x_group *group, u64 now);
void armpmu_x_group_sched_out(struct armpmu_x_group *group, u64 now);
void armpmu_x_group_set_filter(struct armpmu_x_group *group, bool enable);
u64 armpmu_x_pmu_event_read(const struct armpmu_x_pmu_event *event);
/* These two also work from elsewhere while the context is detached. */
void armpmu_x_group_read(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts);
void armpmu_x_group_account(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts);

/* pmu/multiplex.c: on the CPU, with interrupts off. */
void armpmu_x_multiplex_init(struct armpmu_x_multiplexer *mux);
void armpmu_x_multiplex_update(struct armpmu_x_cpu *cpu, u64 now);
void armpmu_x_multiplex_resched(struct armpmu_x_cpu *cpu, u64 now);

/* pmu/alloc.c: under the claims lock. */
int armpmu_x_alloc_balance(struct armpmu_x_cpu *cpu);
struct armpmu_x_counter *armpmu_x_alloc_pinned(struct armpmu_x_cpu *cpu, enum armpmu_x_kind kind);
void armpmu_x_alloc_recover(struct armpmu_x_cpu *cpu);

#endif
