/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is sampled through perf_event_open(), and not by the module: software events, tracepoints,
 * the scheduler for --off-cpu, and the function of --snapshot-at. They write to the side band's
 * rings, and these calls are made under its lock.
 */
#ifndef PMUX_RECORD_KERNEL_EVENTS_H
#define PMUX_RECORD_KERNEL_EVENTS_H

#include "record/off_cpu.h"
#include "record/plan.h"
#include "record/sideband_ring.h"
#include "workload/processes.h"

struct pmux_kernel_events {
	/* The caller's to set. */
	const struct pmux_record_plan *plan;
	const struct pmux_target *target;
	pid_t child;
	struct pmux_buffer *out;	/* for the samples */

	bool enabled;
	bool awaits_exec;		/* which will start those that follow the command */
	bool armed;			/* the function is watched */

	u64 samples;
	u64 called_at;			/* when the function was first called since it was armed */

	/* Private. */
	struct pmux_hashmap sources;	/* the kernel's id -> its index in the plan */
	struct pmux_id_set threads;	/* the target's, unless it is everything */
	struct pmux_off_cpu off_cpu;
};

void pmux_kernel_events_init(struct pmux_kernel_events *events);
void pmux_kernel_events_free(struct pmux_kernel_events *events);
/* Open them all on a ring that is open. Explained. */
int pmux_kernel_events_open(struct pmux_kernel_events *events, struct pmux_sideband_ring *ring);
/* Start and stop those on @ring, as @events->enabled and @events->armed now say. */
void pmux_kernel_events_update(const struct pmux_kernel_events *events,
			       const struct pmux_sideband_ring *ring);

/* As the events are turned on: the threads whose waits may have begun already. */
struct pmux_pids pmux_kernel_events_may_sleep(const struct pmux_kernel_events *events);
/* True if @fork has made one more of the target's threads. */
bool pmux_kernel_events_adopt(struct pmux_kernel_events *events, const struct pmux_perf_task *fork);
/* Offer each record of the rings. True if it was theirs, and is not for the side band too. */
bool pmux_kernel_events_take(struct pmux_kernel_events *events,
			     const struct pmux_perf_record *record);

#endif
