// SPDX-License-Identifier: GPL-2.0-only
/*
 * Binding a unit's platform device keeps the kernel's own driver off it, and the reverse:
 * whichever comes first keeps it. The module has no device table, so udev never loads it for this.
 */
#include <linux/acpi.h>
#include <linux/completion.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/slab.h>

#include "core/compat.h"
#include "core/traps.h"
#include "uncore/counters.h"
#include "uncore/device.h"
#include "uncore/dmc620.h"
#include "uncore/dsu.h"
#include "uncore/events.h"

LIST_HEAD(armpmu_x_uncore_units);

static DEFINE_PER_CPU(struct armpmu_x_uncore *, dsus);
static bool driver_registered;
static DECLARE_COMPLETION(bound);

static const struct of_device_id device_tree_names[] = {
	{ .compatible = "arm,dsu-pmu", .data = &armpmu_x_dsu_ops },
	{}
};

static const struct acpi_device_id acpi_names[] = {
	{ "ARMHD500", (kernel_ulong_t)&armpmu_x_dsu_ops },
	{ "ARMHD620", (kernel_ulong_t)&armpmu_x_dmc620_ops },
	{}
};

struct armpmu_x_uncore *armpmu_x_uncore_dsu(const struct armpmu_x_cpu *cpu)
{
	return READ_ONCE(per_cpu(dsus, cpu->id));
}

void armpmu_x_uncore_sync_cluster(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_uncore *unit = armpmu_x_uncore_dsu(cpu);

	if (unit)
		armpmu_x_uncore_sync(unit);
}

static unsigned int first_online(const struct cpumask *cpus)
{
	unsigned int id;

	for_each_cpu(id, cpus) {
		if (armpmu_x_cpu(id)->online)
			break;
	}
	return id;
}

/*
 * perf ends the events of a CPU that goes offline. So while a whole cluster is offline, its
 * events wait on some other CPU, and they go on counting when it is back.
 */
static void choose_cpu(struct armpmu_x_uncore *unit)
{
	unsigned int id = first_online(&unit->cpus);

	armpmu_x_assert_hw_locked();
	if (id >= nr_cpu_ids)
		id = first_online(cpu_possible_mask);
	else if (unit->ops->kind == ARMPMU_X_UNIT_DSU && irq_force_affinity(unit->irq, cpumask_of(id)))
		dev_warn(&unit->device->dev, "cannot move its interrupt to CPU %u\n", id);
	if (id < nr_cpu_ids)
		WRITE_ONCE(unit->cpu, id);
}

static bool must_move(const struct armpmu_x_uncore *unit)
{
	return !armpmu_x_cpu(unit->cpu)->online ||
	       (!cpumask_test_cpu(unit->cpu, &unit->cpus) && first_online(&unit->cpus) < nr_cpu_ids);
}

void armpmu_x_uncore_hotplug(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_assert_hw_locked();
	/* A CPU may have woken its cluster, whose other CPUs are in deep idle. */
	local_irq_disable();
	armpmu_x_uncore_sync_cluster(cpu);
	local_irq_enable();

	armpmu_x_for_each_uncore(unit) {
		unsigned int old = unit->cpu;

		if (!unit->irq || !must_move(unit))
			continue;
		choose_cpu(unit);
		if (unit->cpu != old)
			perf_pmu_migrate_context(&unit->pmu, old, unit->cpu);
	}
}

static void unbind(void *argument)
{
	struct armpmu_x_uncore *unit = argument;

	armpmu_x_hw_lock();
	free_irq(unit->irq, unit);
	unit->irq = 0;
	armpmu_x_hw_unlock();
	/* This waits for calls of perf_event_open(), which may be waiting for hotplug. */
	perf_pmu_unregister(&unit->pmu);
}

/* A DSU's interrupt must go to its own cluster. Memory controllers may share one. */
static int bind(struct armpmu_x_uncore *unit, int irq)
{
	unsigned long flags = unit->ops->kind == ARMPMU_X_UNIT_DSU ? IRQF_NOBALANCING : IRQF_SHARED;
	int ret;

	unit->irq = irq;
	choose_cpu(unit); /* first, for the unit's last user may have left an interrupt pending */
	ret = request_irq(irq, armpmu_x_uncore_interrupt, flags | IRQF_NO_THREAD, unit->name, unit);
	if (ret)
		goto err_unit;
	ret = armpmu_x_uncore_register(unit);
	if (ret)
		goto err_irq;
	return 0;

err_irq:
	free_irq(irq, unit);
err_unit:
	unit->irq = 0;
	return ret;
}

static struct armpmu_x_uncore *unit_of(const struct device *device)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_for_each_uncore(unit) {
		if (&unit->device->dev == device)
			return unit;
	}
	return NULL;
}

static int uncore_probe(struct platform_device *device)
{
	struct armpmu_x_uncore *unit = unit_of(&device->dev);
	int ret = unit ? unit->ops->prepare(unit) : -ENODEV;
	int irq = ret ?: platform_get_irq(device, 0);

	if (irq < 0)
		return irq;
	armpmu_x_hw_lock();
	ret = bind(unit, irq);
	armpmu_x_hw_unlock();
	return ret ?: devm_add_action_or_reset(&device->dev, unbind, unit);
}

/* A memory controller may lose its registers while the system sleeps. */
static int __maybe_unused uncore_sync(struct device *device)
{
	struct armpmu_x_uncore *unit = unit_of(device);

	smp_call_function_any(&unit->cpus, armpmu_x_uncore_sync, unit, 1);
	return 0;
}

static SIMPLE_DEV_PM_OPS(uncore_pm_ops, uncore_sync, uncore_sync);

static struct platform_driver uncore_driver = {
	.probe = uncore_probe,
	.driver = {
		.name = KBUILD_MODNAME "_uncore",
		.of_match_table = device_tree_names,
		.acpi_match_table = acpi_names,
		.pm = &uncore_pm_ops,
		.suppress_bind_attrs = true, /* perf cannot take a PMU away from its open events */
		.probe_type = PROBE_FORCE_SYNCHRONOUS,
	},
};

static const struct armpmu_x_uncore_ops *ops_of(struct device *device)
{
	const struct of_device_id *node = of_match_node(device_tree_names, device->of_node);
	const struct acpi_device_id *id = acpi_match_device(acpi_names, device);

	if (node)
		return node->data;
	return id ? (const void *)id->driver_data : NULL;
}

static void free_unit(struct armpmu_x_uncore *unit)
{
	if (unit->base)
		iounmap(unit->base);
	put_device(&unit->device->dev);
	kfree(unit);
}

/* DSUs keep the order of their devices, as under the kernel's driver. DMC-620s go by address. */
static void renumber(struct armpmu_x_uncore *unit, struct list_head *found)
{
	struct armpmu_x_uncore *earlier;

	list_for_each_entry(earlier, found, link) {
		if (earlier->ops == unit->ops && earlier->address > unit->address) {
			earlier->index++;
			unit->index--;
		}
	}
}

/* For bus_for_each_dev(). */
static int add_unit(struct device *device, void *list)
{
	const struct armpmu_x_uncore_ops *ops = ops_of(device);
	struct armpmu_x_uncore *unit, *earlier;
	struct list_head *found = list;
	int ret;

	if (!ops)
		return 0;
	unit = kzalloc(sizeof(*unit), GFP_KERNEL);
	if (!unit)
		return -ENOMEM;
	unit->ops = ops;
	unit->device = to_platform_device(get_device(device));
	raw_spin_lock_init(&unit->lock);
	list_for_each_entry(earlier, found, link)
		unit->index += earlier->ops == ops;

	ret = ops->describe(unit);
	if (!ret) {
		renumber(unit, found);
		list_add_tail(&unit->link, found);
		return 0;
	}
	dev_warn(device, "the firmware's description of this PMU is unusable: %d\n", ret);
	free_unit(unit);
	return ret == -ENOMEM ? ret : 0;
}

/* Show the units of @found to the hotplug steps and the idle path. */
static void publish(struct list_head *found)
{
	struct armpmu_x_uncore *unit;
	unsigned int id;

	armpmu_x_hw_lock();
	list_splice_init(found, &armpmu_x_uncore_units);
	armpmu_x_for_each_uncore(unit) {
		if (unit->ops->kind != ARMPMU_X_UNIT_DSU)
			continue;
		for_each_cpu(id, &unit->cpus)
			WRITE_ONCE(per_cpu(dsus, id), unit);
	}
	armpmu_x_hw_unlock();
}

/* No file or event is open, so the idle notifier has gone, but a CPU may still be inside it. */
static void withdraw(struct list_head *gone)
{
	unsigned int id;

	armpmu_x_hw_lock();
	list_splice_init(&armpmu_x_uncore_units, gone);
	for_each_possible_cpu(id)
		WRITE_ONCE(per_cpu(dsus, id), NULL);
	armpmu_x_hw_unlock();
	synchronize_rcu();
}

static void free_units(struct list_head *list)
{
	struct armpmu_x_uncore *unit, *next;

	list_for_each_entry_safe(unit, next, list, link)
		free_unit(unit);
}

/* A DSU that was left alone for lack of consent can be bound now. */
static void consent_changed(void)
{
	if (driver_attach(&uncore_driver.driver))
		pr_warn("cannot bind the DSUs\n");
}

int armpmu_x_uncore_init(void)
{
	LIST_HEAD(list);
	int ret = bus_for_each_dev(&platform_bus_type, NULL, &list, add_unit);

	if (!ret)
		publish(&list);
	free_units(&list);
	return ret;
}

/*
 * Memory controllers that share an interrupt are bound one by one. A flag that a later one has
 * from its last user would raise the interrupt for ever, with no handler yet to clear it.
 */
static void clear_stale_overflows(void)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_for_each_uncore(unit) {
		if (unit->ops->kind != ARMPMU_X_UNIT_DMC)
			continue;
		device_lock(&unit->device->dev);
		raw_spin_lock_irq(&unit->lock);
		if (!armpmu_x_uncore_has_other_driver(unit))
			unit->ops->overflowed(unit, true);
		raw_spin_unlock_irq(&unit->lock);
		device_unlock(&unit->device->dev);
	}
}

static void register_driver(void)
{
	int ret;

	clear_stale_overflows();
	ret = platform_driver_register(&uncore_driver);
	if (ret) {
		pr_warn("cannot be the driver of the DSUs and DMC-620s: %d\n", ret);
		return;
	}
	driver_registered = true;
	armpmu_x_traps_listen(consent_changed);
}

void armpmu_x_uncore_bind(void)
{
	if (!list_empty(&armpmu_x_uncore_units))
		register_driver();
	complete_all(&bound);
}

int armpmu_x_uncore_await_binding(void)
{
	return wait_for_completion_killable(&bound);
}

void armpmu_x_uncore_exit(void)
{
	struct armpmu_x_uncore *unit;
	LIST_HEAD(list);

	if (list_empty(&armpmu_x_uncore_units))
		return;
	armpmu_x_traps_listen(NULL);
	if (driver_registered)
		platform_driver_unregister(&uncore_driver);
	withdraw(&list);
	/* The kernel's driver may have been loaded meanwhile, and found its devices taken. */
	list_for_each_entry(unit, &list, link) {
		if (device_is_registered(&unit->device->dev) && device_attach(&unit->device->dev) < 0)
			dev_warn(&unit->device->dev, "cannot hand it to another driver\n");
	}
	free_units(&list);
}
