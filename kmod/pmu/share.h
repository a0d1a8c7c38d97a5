/* SPDX-License-Identifier: GPL-2.0-only */
/* Sharing a CPU's PMU with perf and KVM in leased mode: when the counters have leases. */
#ifndef ARMPMU_X_PMU_SHARE_H
#define ARMPMU_X_PMU_SHARE_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "pmu/counter.h"

enum armpmu_x_share_state {
	ARMPMU_X_SHARE_UNUSED,		/* no session has counters here */
	ARMPMU_X_SHARE_PARKED,		/* they have no leases until a target runs here */
	ARMPMU_X_SHARE_LEASED,
	ARMPMU_X_SHARE_AWAY,		/* they have none until the next poll: a neighbour's turn */
};

/* One CPU's state. Unless noted, it changes only on that CPU, with interrupts off. */
struct armpmu_x_share {
	enum armpmu_x_share_state state;
	bool recalled;			/* a target has arrived, and waits for leases */
	bool preempts;			/* the CPU's thread can preempt that target */
	bool polled;			/* set by the poll, to ask for a look at the neighbours */
	bool gave_way;			/* it was parked for a neighbour */
	u64 active_time;		/* of all contexts, at the last look */
	bool forgoes;			/* an optional counter has left its lease to a neighbour */
	unsigned long retry_at;		/* in jiffies: when one of those asks again */
	const unsigned int *rotating;	/* perf's flag: some event here lacks a counter */
	unsigned int nr_returned;
	struct perf_event *returned[ARMPMU_X_MAX_COUNTERS]; /* leases that await their release */

	struct mutex lock;		/* one update at a time */
	int error;			/* of the last update: minus an errno, or a reason */
	struct work_struct update;
	struct irq_work recall;
};

int armpmu_x_share_init(void);
void armpmu_x_share_exit(void);

/* On the CPU, with interrupts off. Settle afterwards. */
void armpmu_x_share_add(struct armpmu_x_counter *counter);
void armpmu_x_share_remove(struct armpmu_x_counter *counter);

/*
 * Bring the leases up to date on all of @cpus at once, and wait. A CPU is left alone unless it
 * has leases or is in @wanted. A failure is reported only if there is an @err.
 */
int armpmu_x_share_settle(const struct cpumask *cpus, const struct cpumask *wanted,
			  struct armpmu_x_refusal *err);
/* Start the same on those of @cpus that have leases. This does not sleep. */
void armpmu_x_share_review(const struct cpumask *cpus);

/*
 * In a context switch: @next, a target, is about to run on this CPU, which is parked. Returns
 * whether the leases will be back before it can leave the kernel.
 */
bool armpmu_x_share_recall(struct armpmu_x_share *share, const struct task_struct *next);

#endif
