// SPDX-License-Identifier: GPL-2.0-only
/*
 * A counter starts halfway to its overflow, and is restarted once it has passed it. So the
 * interrupt may be 2^31 events late, and no count depends on the overflow flags.
 */
#include <linux/bitops.h>

#include "uncore/counters.h"

#define for_each_running(n, unit) for_each_set_bit(n, &(unit)->running, ARMPMU_X_UNCORE_COUNTERS)

static void program(struct armpmu_x_uncore *unit, unsigned int n)
{
	unit->counters[n].last = lower_32_bits(ARMPMU_X_UNCORE_START);
	unit->ops->start(unit, n, unit->counters[n].attr);
}

static void collect(struct armpmu_x_uncore *unit, unsigned int n)
{
	struct armpmu_x_uncore_counter *counter = &unit->counters[n];
	u32 value = unit->ops->read(unit, n);

	counter->pending += value - counter->last;
	counter->last = value;
}

static void update(struct armpmu_x_uncore *unit, unsigned int n)
{
	collect(unit, n);
	if (unit->counters[n].last & BIT(31))
		return;
	unit->ops->stop(unit, n);
	collect(unit, n);
	program(unit, n);
}

/* The counts were collected before the power went, so only the settings have to come back. */
static void lock_and_recover(struct armpmu_x_uncore *unit)
	__acquires(&unit->lock)
{
	unsigned int n;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&unit->lock);
	if (!unit->running || !unit->ops->lost_power(unit, __ffs(unit->running)))
		return;
	unit->ops->reset(unit, true);
	for_each_running(n, unit)
		program(unit, n);
}

void armpmu_x_uncore_start(struct armpmu_x_uncore *unit, unsigned int n,
			   const struct perf_event_attr *attr)
{
	lock_and_recover(unit);
	if (!unit->running)
		unit->ops->reset(unit, true);
	WRITE_ONCE(unit->running, unit->running | BIT(n));
	unit->counters[n] = (struct armpmu_x_uncore_counter){ .attr = attr };
	program(unit, n);
	raw_spin_unlock(&unit->lock);
}

u64 armpmu_x_uncore_read(struct armpmu_x_uncore *unit, unsigned int n)
{
	u64 events;

	lock_and_recover(unit);
	update(unit, n);
	events = unit->counters[n].pending;
	unit->counters[n].pending = 0;
	raw_spin_unlock(&unit->lock);
	return events;
}

u64 armpmu_x_uncore_stop(struct armpmu_x_uncore *unit, unsigned int n)
{
	u64 events;

	lock_and_recover(unit);
	unit->ops->stop(unit, n);
	collect(unit, n);
	events = unit->counters[n].pending;
	WRITE_ONCE(unit->running, unit->running & ~BIT(n));
	if (!unit->running)
		unit->ops->reset(unit, false);
	raw_spin_unlock(&unit->lock);
	return events;
}

void armpmu_x_uncore_sync(void *argument)
{
	struct armpmu_x_uncore *unit = argument;
	unsigned int n;

	/* A CPU that starts a counter just now is awake, and comes here before it sleeps. */
	if (!READ_ONCE(unit->running))
		return;
	lock_and_recover(unit);
	for_each_running(n, unit)
		update(unit, n);
	raw_spin_unlock(&unit->lock);
}

irqreturn_t armpmu_x_uncore_interrupt(int irq, void *argument)
{
	struct armpmu_x_uncore *unit = argument;
	bool overflowed;
	unsigned int n;

	if (!armpmu_x_uncore_is_local(unit))
		return IRQ_NONE;
	lock_and_recover(unit);
	/* The flags first: a counter whose flag goes with them is still seen to have wrapped. */
	overflowed = unit->ops->overflowed(unit, !unit->holder);
	for_each_running(n, unit)
		update(unit, n);
	/* The user of raw access must be able to read the flags, so mask their interrupt. */
	if (overflowed && unit->holder && !unit->irq_masked) {
		disable_irq_nosync(irq);
		WRITE_ONCE(unit->irq_masked, true);
	}
	raw_spin_unlock(&unit->lock);
	return IRQ_RETVAL(overflowed);
}
