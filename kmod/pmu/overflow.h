/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampling on the overflows of a group's first event. */
#ifndef ARMPMU_X_PMU_OVERFLOW_H
#define ARMPMU_X_PMU_OVERFLOW_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>

#include "pmu/context.h"

/* The latest run of samples, by which the rate is judged. */
struct armpmu_x_rate_window {
	u64 start;
	u64 quickest;			/* of the handlers that were timed */
	u32 samples;
	bool dense;			/* each period was hardly longer than an interrupt */
};

struct armpmu_x_sampler {
	struct armpmu_x_context *context;
	struct armpmu_x_pmu_context *pmu;
	struct armpmu_x_group *group;
	const struct armpmu_x_event *attr;
	struct armpmu_x_counter *counter;
	u64 period;
	u64 next_overflow;		/* the counter's total at the next sample */

	/* With a frequency: decaying sums, whose ratio is the event's rate. */
	u64 interval;
	u64 last_time;
	u64 recent_events;
	u64 recent_time;

	struct armpmu_x_rate_window window;
	bool paused;
	bool throttled;			/* and the ring has yet to hear that it ended */
	u64 pause_time;
	struct irq_work pause_begins;
	struct hrtimer pause_ends;
};

struct armpmu_x_sampler *armpmu_x_sampler_create(struct armpmu_x_pmu_context *pmu,
						 struct armpmu_x_group *group,
						 const struct armpmu_x_event *attr);
/* On the CPU, once the group is placed, and before it is removed. */
void armpmu_x_sampler_begin(struct armpmu_x_sampler *sampler);
void armpmu_x_sampler_end(struct armpmu_x_sampler *sampler);
/* After the end: wait until nothing of it runs. */
void armpmu_x_sampler_quiesce(struct armpmu_x_sampler *sampler);

void armpmu_x_sampler_overflow(struct armpmu_x_sampler *sampler, struct pt_regs *regs,
			       bool throttled_by_kernel);

#endif
