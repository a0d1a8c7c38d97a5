// SPDX-License-Identifier: GPL-2.0-only
/*
 * Raw writes are never forced on an uncore unit's user. That user may be at work on another CPU,
 * and the kernel's driver of the DMC-620 does not survive every overflow that it did not expect.
 */
#include <linux/cpu.h>
#include <linux/interrupt.h>

#include "uncore/hold.h"
#include "uncore/unit.h"

static bool holds(const struct armpmu_x_cpu *cpu, const struct armpmu_x_uncore *unit, u32 kinds)
{
	return unit->holder == cpu && (unit->ops->kind & kinds);
}

static enum armpmu_x_reason take(struct armpmu_x_uncore *unit, const struct armpmu_x_cpu *cpu)
{
	enum armpmu_x_reason reason = ARMPMU_X_REASON_NONE;

	raw_spin_lock_irq(&unit->lock);
	if (armpmu_x_uncore_has_other_driver(unit))
		reason = ARMPMU_X_REASON_RAW_OTHER_DRIVER;
	else if (unit->nr_events)
		reason = ARMPMU_X_REASON_RAW_OPEN_EVENTS;
	else if (unit->holder)
		reason = ARMPMU_X_REASON_RAW_OTHER_CPU;
	else
		unit->holder = cpu;
	raw_spin_unlock_irq(&unit->lock);
	return reason;
}

/* A cluster has power, and its DSU the written values, while one of its CPUs avoids deep idle. */
static int keep_awake(struct armpmu_x_uncore *unit)
{
	if (unit->ops->kind != ARMPMU_X_UNIT_DSU)
		return 0;
	return min(dev_pm_qos_add_request(get_cpu_device(unit->holder->id), &unit->stay_awake,
					  DEV_PM_QOS_RESUME_LATENCY, 1), 0);
}

int armpmu_x_uncore_hold(const struct armpmu_x_cpu *cpu, u32 kind, struct armpmu_x_refusal *err)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_assert_hw_locked();
	armpmu_x_for_each_uncore(unit) {
		enum armpmu_x_reason reason;
		int ret;

		if (unit->ops->kind != kind || !cpumask_test_cpu(cpu->id, &unit->cpus))
			continue;
		reason = take(unit, cpu);
		ret = reason ? armpmu_x_refuse(err, reason, 0) : keep_awake(unit);
		if (ret) {
			armpmu_x_uncore_release(cpu, kind);
			return ret;
		}
	}
	return 0;
}

int armpmu_x_uncore_check_held(const struct armpmu_x_cpu *cpu, u32 kind,
			       struct armpmu_x_refusal *err)
{
	const struct armpmu_x_uncore *unit;

	armpmu_x_assert_hw_locked();
	armpmu_x_for_each_uncore(unit) {
		if (holds(cpu, unit, kind) && armpmu_x_uncore_has_other_driver(unit))
			return armpmu_x_refuse(err, ARMPMU_X_REASON_RAW_OTHER_DRIVER, 0);
	}
	return 0;
}

void armpmu_x_uncore_release(const struct armpmu_x_cpu *cpu, u32 kinds)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_assert_hw_locked();
	armpmu_x_for_each_uncore(unit) {
		if (!holds(cpu, unit, kinds))
			continue;
		if (dev_pm_qos_request_active(&unit->stay_awake))
			dev_pm_qos_remove_request(&unit->stay_awake);
		raw_spin_lock_irq(&unit->lock);
		unit->holder = NULL;
		raw_spin_unlock_irq(&unit->lock);
		/* With no holder, the handler leaves this flag alone. */
		if (unit->irq_masked && unit->irq)
			enable_irq(unit->irq);
		unit->irq_masked = false;
	}
}

u32 armpmu_x_uncore_interrupts(const struct armpmu_x_cpu *cpu)
{
	const struct armpmu_x_uncore *unit;
	u32 count = 0;

	armpmu_x_assert_hw_locked();
	armpmu_x_for_each_uncore(unit)
		count += unit->holder == cpu && READ_ONCE(unit->irq_masked);
	return count;
}

void armpmu_x_uncore_save(const struct armpmu_x_cpu *cpu, u32 kinds, enum armpmu_x_uncore_slot slot)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_for_each_uncore(unit) {
		if (holds(cpu, unit, kinds))
			unit->ops->save(unit, unit->saved[slot]);
	}
}

void armpmu_x_uncore_restore(const struct armpmu_x_cpu *cpu, u32 kinds,
			     enum armpmu_x_uncore_slot slot)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_for_each_uncore(unit) {
		if (holds(cpu, unit, kinds) && !armpmu_x_uncore_has_other_driver(unit))
			unit->ops->restore(unit, unit->saved[slot]);
	}
}
