// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leased mode: the kernel's driver owns the PMU. Each of the module's counters is a
 * pinned perf event, the lease, whose registers the module then reads and writes
 * itself.
 *
 * The driver may reload a counter from its hw_perf_event at any time, and may move it
 * to another index. So each register write is mirrored in that struct, and the index is
 * looked up afresh for each access.
 */
#include <linux/perf_event.h>

#include "core/compat.h"
#include "pmu/leased.h"
#include "pmu/regs.h"

/* What the kernel leaves in hw_perf_event.interrupts when it throttles an event. */
#define THROTTLED_BY_KERNEL	(~0ULL)

static void overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct armpmu_x_counter *counter = event->overflow_handler_context;

	armpmu_x_counter_overflow(counter, regs, event->hw.interrupts == THROTTLED_BY_KERNEL);
}

static struct perf_event *lease(unsigned int cpu, u16 number, struct armpmu_x_counter *counter)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = number,
		.sample_period = ARMPMU_X_MAX_LEFT,
		.disabled = !counter,
		.pinned = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return perf_event_create_kernel_counter(&attr, cpu, NULL, overflow, counter);
}

int armpmu_x_leased_try(unsigned int cpu)
{
	struct perf_event *event = lease(cpu, ARMPMU_X_EVENT_CYCLES, NULL);

	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event);
}

static enum armpmu_x_reason leased_unavailable_reason(const struct armpmu_x_cpu *cpu)
{
	return cpu->caps.pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
}

static int leased_acquire(struct armpmu_x_counter *counter)
{
	struct perf_event *event;

	armpmu_x_assert_hw_locked();
	event = lease(counter->cpu->id, armpmu_x_kind_event(counter->kind), counter);
	if (IS_ERR(event))
		return PTR_ERR(event);
	/* With no counter free, the event is still made, in the error state. */
	if (READ_ONCE(event->state) <= PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return -EBUSY;
	}
	counter->lease = event;
	return 0;
}

static void leased_release(struct armpmu_x_counter *counter)
{
	armpmu_x_assert_hw_locked();
	perf_event_release_kernel(counter->lease);
}

/*
 * While a lease is off the hardware, event->count is exact, and the driver will load
 * the mirrored values when it next starts the counter.
 */
static bool on_hardware(const struct perf_event *event)
{
	return event->hw.idx >= 0 && !(event->hw.state & PERF_HES_STOPPED);
}

static unsigned int index_of(const struct perf_event *event)
{
	return armpmu_x_hardware_index(event->hw.idx);
}

static u64 leased_read(struct armpmu_x_counter *counter)
{
	struct perf_event *event = counter->lease;
	u64 previous, count;

	lockdep_assert_irqs_disabled();
	/* An overflow NMI may update count and prev_count at any point here: retry if so. */
	do {
		previous = local64_read(&event->hw.prev_count);
		count = local64_read(&event->count);
		if (on_hardware(event))
			count += (u32)(armpmu_x_read_count(index_of(event)) - previous);
		barrier();
	} while (previous != local64_read(&event->hw.prev_count) ||
		 count < local64_read(&event->count));
	return count;
}

static void leased_set_type(struct armpmu_x_counter *counter, u32 type)
{
	struct perf_event *event = counter->lease;

	lockdep_assert_irqs_disabled();
	event->hw.config_base = type;
	if (on_hardware(event)) {
		if (unlikely(!armpmu_x_has_type(index_of(event), counter->type)))
			counter->disturbances++;
		armpmu_x_write_type(index_of(event), type);
	} else if (event->state != PERF_EVENT_STATE_ACTIVE) {
		counter->disturbances++;
	}
	counter->type = type;
}

static void leased_check(struct armpmu_x_counter *counter)
{
	struct perf_event *event = counter->lease;

	leased_set_type(counter, counter->type);
	if (on_hardware(event) && event->hw.interrupts != THROTTLED_BY_KERNEL &&
	    !armpmu_x_is_counting(index_of(event)))
		counter->disturbances++;
}

static void check_local(void *counter)
{
	leased_check(counter);
}

/* perf leaves a pinned event that it has evicted in the error state, until it is enabled. */
static void leased_recover(struct armpmu_x_counter *counter)
{
	armpmu_x_assert_hw_locked();
	if (READ_ONCE(counter->lease->state) != PERF_EVENT_STATE_ERROR)
		return;
	armpmu_x_on_cpu(counter->cpu, check_local, counter);
	perf_event_enable(counter->lease);
}

static void leased_arm(struct armpmu_x_counter *counter, u32 left, u32 period)
{
	struct perf_event *event = counter->lease;

	local64_set(&event->count, leased_read(counter));
	event->hw.sample_period = period;
	local64_set(&event->hw.period_left, left);
	local64_set(&event->hw.prev_count, -(s64)left);
	if (on_hardware(event))
		armpmu_x_write_count(counter->cpu, index_of(event), -left);
}

bool armpmu_x_leased_brbe_busy(const struct armpmu_x_counter *counter)
{
	return counter->lease && armpmu_x_perf_branch_users(counter->lease);
}

const struct armpmu_x_pmu_ops armpmu_x_leased_ops = {
	.mode = ARMPMU_X_PMU_LEASED,
	.unavailable_reason = leased_unavailable_reason,
	.acquire = leased_acquire,
	.release = leased_release,
	.recover = leased_recover,
	.read = leased_read,
	.set_type = leased_set_type,
	.check = leased_check,
	.arm = leased_arm,
};
