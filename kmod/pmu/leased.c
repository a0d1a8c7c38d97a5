// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leased mode: the kernel's driver owns the PMU. Each of the module's counters runs on a
 * perf event, its lease, whose registers the module reads and writes itself. A counter has
 * a lease only while pmu/share.c gives it one.
 *
 * The driver may reload a counter from its hw_perf_event at any time, move it to another
 * index, or take it off the hardware. So each register write is mirrored in that struct,
 * and the index is looked up afresh for each access.
 */
#include <linux/jiffies.h>
#include <linux/sched/clock.h>

#include "core/compat.h"
#include "pmu/cpu.h"
#include "pmu/lease.h"
#include "pmu/leased.h"
#include "pmu/regs.h"

/* What the kernel leaves in hw_perf_event.interrupts when it throttles an event. */
#define THROTTLED_BY_KERNEL	(~0ULL)

/*
 * The kernel caps an event's overflows in each tick, and does not export the cap. So count
 * them, and learn the cap from the first one that is throttled. The count goes by jiffies,
 * and replaces the kernel's, which a CPU that runs without a tick never resets.
 */
static void overflow(struct perf_event *lease, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct armpmu_x_counter *counter = READ_ONCE(lease->overflow_handler_context);
	bool throttled = lease->hw.interrupts == THROTTLED_BY_KERNEL;
	unsigned long now = jiffies;
	struct armpmu_x_tick *tick;

	if (!counter)
		return;
	tick = &counter->tick;
	/* The kernel has judged this overflow together with those counted so far. */
	if (unlikely(throttled) && !tick->throttles++)
		tick->cap = tick->overflows + 1;
	if (tick->number != now) {
		tick->number = now;
		tick->overflows = 0;
		tick->throttles = throttled;
	}
	tick->overflows++;
	if (unlikely(throttled))
		irq_work_queue(&counter->pmu_cpu->unthrottle);
	else
		lease->hw.interrupts = tick->overflows;
	armpmu_x_counter_overflow(counter, regs, throttled);
}

/*
 * The kernel stops a throttled counter until its next tick, which would leave those events
 * out of the profile. The sampler has lengthened its period to suit the cap, so count on.
 */
void armpmu_x_leased_unthrottle(struct irq_work *work)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = container_of(work, typeof(*pmu_cpu), unthrottle);
	struct armpmu_x_counter *counter;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		struct perf_event *lease = counter->lease;

		if (!lease || lease->state != PERF_EVENT_STATE_ACTIVE ||
		    lease->hw.interrupts != THROTTLED_BY_KERNEL)
			continue;
		lease->pmu->stop(lease, PERF_EF_UPDATE);
		lease->hw.interrupts = counter->tick.overflows;
		lease->pmu->start(lease, PERF_EF_RELOAD);
	}
}

struct perf_event *armpmu_x_leased_create(unsigned int cpu, enum armpmu_x_kind kind, bool pinned)
{
	return armpmu_x_lease_create(cpu, armpmu_x_kind_event(kind), pinned, overflow);
}

static enum armpmu_x_reason leased_unavailable_reason(const struct armpmu_x_cpu *cpu)
{
	return cpu->caps.pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
}

/* The proof is kept. */
static void leased_put(struct armpmu_x_cpu *cpu)
{
}

/* Hold no more counters than the PMU has, or perf would rotate them among themselves. */
static int leased_acquire(struct armpmu_x_counter *counter)
{
	u32 held[ARMPMU_X_NR_KINDS] = {};
	const struct armpmu_x_counter *other;

	armpmu_x_for_each_counter(other, counter->pmu_cpu)
		held[other->kind] += other->held || other == counter;
	if (!armpmu_x_kinds_fit(counter->cpu, held))
		return -EBUSY;
	armpmu_x_share_add(counter);
	return 0;
}

/*
 * While a lease is off the hardware, event->count is exact, and the driver will load
 * the mirrored values when it next starts the counter.
 */
static u64 leased_read(struct armpmu_x_counter *counter)
{
	struct perf_event *lease = counter->lease;
	u64 previous, count;

	lockdep_assert_irqs_disabled();
	if (!lease)
		return counter->count;
	/* An overflow NMI may update count and prev_count at any point here: retry if so. */
	do {
		unsigned int index = armpmu_x_lease_index(counter->cpu, lease);

		previous = local64_read(&lease->hw.prev_count);
		count = local64_read(&lease->count);
		if (index != ARMPMU_X_NO_INDEX)
			count += (u32)(armpmu_x_read_count(index) - previous);
		barrier();
	} while (previous != local64_read(&lease->hw.prev_count) ||
		 count < local64_read(&lease->count));
	return count;
}

static u64 leased_absence(const struct armpmu_x_counter *counter, u64 now)
{
	const struct perf_event *lease = counter->lease;

	if (!lease)
		return counter->absence + now;
	/* perf brings a running time up to date only now and then, and notes when it did. */
	if (lease->state == PERF_EVENT_STATE_ACTIVE)
		return counter->absence + lease->tstamp - lease->total_time_running;
	return counter->absence + armpmu_x_perf_context_time(lease->ctx, now) -
	       lease->total_time_running;
}

static bool leased_is_present(const struct armpmu_x_counter *counter)
{
	const struct perf_event *lease = READ_ONCE(counter->lease);

	return lease && armpmu_x_lease_index(counter->cpu, lease) != ARMPMU_X_NO_INDEX;
}

static void leased_set_type(struct armpmu_x_counter *counter, u32 type)
{
	struct perf_event *lease = counter->lease;
	unsigned int index;

	lockdep_assert_irqs_disabled();
	if (lease) {
		lease->hw.config_base = type;
		index = armpmu_x_lease_index(counter->cpu, lease);
		if (index != ARMPMU_X_NO_INDEX)
			counter->disturbances += !armpmu_x_change_type(index, counter->type, type);
	}
	counter->type = type;
}

static void leased_check(struct armpmu_x_counter *counter)
{
	struct perf_event *lease = counter->lease;
	unsigned int index;

	if (!lease || lease->state != PERF_EVENT_STATE_ACTIVE)
		return;
	leased_set_type(counter, counter->type);
	index = armpmu_x_lease_index(counter->cpu, lease);
	if ((index == ARMPMU_X_NO_INDEX || !armpmu_x_is_counting(index)) &&
	    READ_ONCE(lease->hw.interrupts) != THROTTLED_BY_KERNEL)
		counter->disturbances++;
}

static void leased_arm(struct armpmu_x_counter *counter, u32 left, u32 period)
{
	struct perf_event *lease = counter->lease;
	unsigned int index;

	if (!lease) {
		counter->left = left;
		counter->period = period;
		return;
	}
	local64_set(&lease->count, leased_read(counter));
	lease->hw.sample_period = period;
	local64_set(&lease->hw.period_left, left);
	local64_set(&lease->hw.prev_count, -(s64)left);
	index = armpmu_x_lease_index(counter->cpu, lease);
	if (index != ARMPMU_X_NO_INDEX)
		armpmu_x_write_count(counter->cpu, index, -left);
}

/* Change the lease, and keep the counter's total time of absence as it is. */
static void set_lease(struct armpmu_x_counter *counter, struct perf_event *lease)
{
	u64 now = sched_clock(), absence = leased_absence(counter, now);

	WRITE_ONCE(counter->lease, lease);
	counter->absence += absence - leased_absence(counter, now);
}

void armpmu_x_leased_install(struct armpmu_x_counter *counter, struct perf_event *lease)
{
	u32 type = counter->type;

	lockdep_assert_irqs_disabled();
	counter->pmu_cpu->driver = lease->pmu;
	local64_set(&lease->count, counter->count);
	counter->type = lease->hw.config_base;
	set_lease(counter, lease);
	leased_arm(counter, counter->left, counter->period);
	WRITE_ONCE(lease->overflow_handler_context, counter);
	leased_set_type(counter, type);
}

struct perf_event *armpmu_x_leased_uninstall(struct armpmu_x_counter *counter)
{
	struct perf_event *lease = counter->lease;
	u32 type = counter->type;
	s64 left;

	lockdep_assert_irqs_disabled();
	leased_check(counter);
	leased_set_type(counter, armpmu_x_type_of((u16)type, 0));
	isb(); /* it has stopped counting before the last read */
	WRITE_ONCE(lease->overflow_handler_context, NULL);
	barrier(); /* after this, no NMI can reach the counter */
	counter->count = leased_read(counter);
	left = local64_read(&lease->hw.period_left) - (counter->count - local64_read(&lease->count));
	counter->left = clamp_t(s64, left, 1, ARMPMU_X_MAX_LEFT);
	counter->period = lease->hw.sample_period;
	counter->type = type;
	set_lease(counter, NULL);
	return lease;
}

bool armpmu_x_leased_brbe_busy(const struct armpmu_x_counter *counter)
{
	return counter->pmu_cpu->driver && armpmu_x_perf_branch_users(counter->pmu_cpu->driver);
}

const struct armpmu_x_pmu_ops armpmu_x_leased_ops = {
	.mode = ARMPMU_X_PMU_LEASED,
	.unavailable_reason = leased_unavailable_reason,
	.get = armpmu_x_lease_prove,
	.put = leased_put,
	.acquire = leased_acquire,
	.release = armpmu_x_share_remove,
	.read = leased_read,
	.absence = leased_absence,
	.is_present = leased_is_present,
	.set_type = leased_set_type,
	.check = leased_check,
	.arm = leased_arm,
};
