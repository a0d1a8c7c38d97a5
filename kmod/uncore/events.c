// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's side of an uncore unit. It checks the user's privileges, multiplexes the events, and
 * keeps the module loaded while any is open.
 */
#include <linux/module.h>
#include <linux/sysfs.h>

#include "core/pm.h"
#include "core/traps.h"
#include "uncore/counters.h"
#include "uncore/events.h"

/* The counter of an event that waits on another CPU while all of its unit's are offline. */
#define PARKED	(-1)

/* Take the highest free one, so that a DSU's cycles spare the general counters. */
static int take_counter(const struct armpmu_x_uncore *unit, const struct perf_event *event,
			u32 *taken)
{
	u32 free = unit->ops->counters_for(&event->attr) & unit->present & ~*taken;

	if (!free)
		return -EAGAIN;
	*taken |= BIT(__fls(free));
	return __fls(free);
}

static bool joins(const struct armpmu_x_uncore *unit, struct perf_event *event, u32 *taken)
{
	if (event->pmu != &unit->pmu)
		return is_software_event(event);
	return take_counter(unit, event, taken) >= 0;
}

static bool group_fits(const struct armpmu_x_uncore *unit, struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	u32 taken = 0;

	if (!joins(unit, leader, &taken))
		return false;
	if (event == leader)
		return true;
	for_each_sibling_event(sibling, leader) {
		if (!joins(unit, sibling, &taken))
			return false;
	}
	return joins(unit, event, &taken);
}

static int get_unit(struct armpmu_x_uncore *unit)
{
	bool held;

	raw_spin_lock_irq(&unit->lock);
	held = unit->holder;
	unit->nr_events += !held;
	raw_spin_unlock_irq(&unit->lock);
	if (held)
		return -EBUSY;
	if (unit->ops->kind == ARMPMU_X_UNIT_DSU)
		armpmu_x_pm_get();
	return 0;
}

static void put_unit(struct perf_event *event)
{
	struct armpmu_x_uncore *unit = armpmu_x_uncore_of(event->pmu);

	if (unit->ops->kind == ARMPMU_X_UNIT_DSU)
		armpmu_x_pm_put();
	raw_spin_lock_irq(&unit->lock);
	unit->nr_events--;
	raw_spin_unlock_irq(&unit->lock);
}

/* No counter can be running before this has succeeded. */
static void find_counters_local(void *argument)
{
	struct armpmu_x_uncore *unit = argument;

	raw_spin_lock(&unit->lock);
	if (!unit->present)
		WRITE_ONCE(unit->present, unit->ops->find_counters(unit));
	raw_spin_unlock(&unit->lock);
}

static int check_event(struct armpmu_x_uncore *unit, struct perf_event *event)
{
	if (!READ_ONCE(unit->present) &&
	    smp_call_function_any(&unit->cpus, find_counters_local, unit, 1))
		return -ENODEV;
	return group_fits(unit, event) ? 0 : -EINVAL;
}

static int event_init(struct perf_event *event)
{
	struct armpmu_x_uncore *unit = armpmu_x_uncore_of(event->pmu);
	unsigned int cpu = READ_ONCE(unit->cpu);
	int ret;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || has_branch_stack(event))
		return -EOPNOTSUPP;
	if (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK) ||
	    (event->cpu != cpu && !cpumask_test_cpu(event->cpu, &unit->cpus)))
		return -EINVAL;
	/* The administrator may have taken the consent back since the unit was bound. */
	if (unit->ops->kind == ARMPMU_X_UNIT_DSU && !armpmu_x_firmware_allows(ARMPMU_X_TRAP_DSU))
		return -EACCES;

	ret = get_unit(unit);
	if (ret)
		return ret;
	ret = check_event(unit, event);
	if (ret) {
		put_unit(event);
		return ret;
	}
	event->cpu = cpu;
	event->destroy = put_unit;
	return 0;
}

static bool is_counting(const struct perf_event *event)
{
	return event->hw.idx != PARKED && !(event->hw.state & PERF_HES_STOPPED);
}

static void event_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
	if (is_counting(event))
		armpmu_x_uncore_start(armpmu_x_uncore_of(event->pmu), event->hw.idx, &event->attr);
}

static void event_read(struct perf_event *event)
{
	/* A BPF program may read in an NMI, which may have interrupted the holder of the lock. */
	if (is_counting(event) && !in_nmi())
		local64_add(armpmu_x_uncore_read(armpmu_x_uncore_of(event->pmu), event->hw.idx),
			    &event->count);
}

static void event_stop(struct perf_event *event, int flags)
{
	if (is_counting(event))
		local64_add(armpmu_x_uncore_stop(armpmu_x_uncore_of(event->pmu), event->hw.idx),
			    &event->count);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int event_add(struct perf_event *event, int flags)
{
	struct armpmu_x_uncore *unit = armpmu_x_uncore_of(event->pmu);
	int n = PARKED;

	if (armpmu_x_uncore_is_local(unit)) {
		raw_spin_lock(&unit->lock);
		n = take_counter(unit, event, &unit->taken);
		raw_spin_unlock(&unit->lock);
		if (n < 0)
			return n;
	} else if (event->cpu != READ_ONCE(unit->cpu)) {
		/* It was opened just as the others went home. It must not seem to count zero. */
		return -EAGAIN;
	}
	event->hw.idx = n;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	perf_event_update_userpage(event);
	return 0;
}

static void event_del(struct perf_event *event, int flags)
{
	struct armpmu_x_uncore *unit = armpmu_x_uncore_of(event->pmu);

	event_stop(event, flags);
	if (event->hw.idx != PARKED) {
		raw_spin_lock(&unit->lock);
		unit->taken &= ~BIT(event->hw.idx);
		raw_spin_unlock(&unit->lock);
	}
	perf_event_update_userpage(event);
}

static ssize_t cpumask_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%u\n", READ_ONCE(armpmu_x_uncore_of(dev_get_drvdata(device))->cpu));
}
static DEVICE_ATTR_RO(cpumask);

static ssize_t associated_cpus_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%*pbl\n",
			  cpumask_pr_args(&armpmu_x_uncore_of(dev_get_drvdata(device))->cpus));
}
static DEVICE_ATTR_RO(associated_cpus);

static struct attribute *cpus_attrs[] = {
	&dev_attr_cpumask.attr,
	&dev_attr_associated_cpus.attr,
	NULL,
};

static umode_t cpus_attr_mode(struct kobject *object, struct attribute *attr, int index)
{
	const struct armpmu_x_uncore *unit = armpmu_x_uncore_of(dev_get_drvdata(kobj_to_dev(object)));

	return attr == &dev_attr_cpumask.attr || unit->ops->kind == ARMPMU_X_UNIT_DSU ? attr->mode : 0;
}

const struct attribute_group armpmu_x_uncore_cpus_group = {
	.attrs = cpus_attrs,
	.is_visible = cpus_attr_mode,
};

int armpmu_x_uncore_register(struct armpmu_x_uncore *unit)
{
	unit->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
		.attr_groups = unit->ops->attr_groups,
		.event_init = event_init,
		.add = event_add,
		.del = event_del,
		.start = event_start,
		.stop = event_stop,
		.read = event_read,
	};
	return perf_pmu_register(&unit->pmu, unit->name, -1);
}
