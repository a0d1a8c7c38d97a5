// SPDX-License-Identifier: GPL-2.0-only
/* Finding the interrupt of a CPU's PMU or SPE in the device tree or ACPI's tables. */
#include <linux/acpi.h>
#include <linux/of.h>
#include <linux/string.h>

#include "armpmu_x.h"
#include "core/compat.h"
#include "core/cpu.h"
#include "core/irq_firmware.h"

/* Uncore devices are also called "...-pmu", so the families of cores are listed. */
static const char *const core_families[] = {
	"arm,cortex-", "arm,neoverse-", "arm,c1-", "arm,rainier", "brcm,vulcan", "cavium,thunder",
	"nvidia,carmel", "nvidia,denver", "samsung,mongoose",
};

static bool names_core_pmu(const char *compatible)
{
	if (!strcmp(compatible, "arm,armv8-pmuv3"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(core_families); i++) {
		if (str_has_prefix(compatible, core_families[i]))
			return strstr(compatible, "-pmu");
	}
	return false;
}

static bool is_unit(const struct platform_device *device, u32 unit)
{
	const struct device_node *node = device->dev.of_node;
	const char *compatible;

	if (unit == ARMPMU_X_UNIT_SPE)
		return !strcmp(device->name, ARMPMU_X_SPE_ACPI_DEVICE) ||
		       of_device_is_compatible(node, ARMPMU_X_SPE_COMPATIBLE);
	for (int i = 0; !of_property_read_string_index(node, "compatible", i, &compatible); i++) {
		if (names_core_pmu(compatible))
			return true;
	}
	return false;
}

/*
 * Some boards give each CPU an ordinary interrupt in place of a per-CPU one. They come
 * in CPU order, unless the interrupt-affinity property lists the CPUs.
 */
static int ordinary_irq(struct platform_device *device, unsigned int cpu)
{
	for (int index = 0; ; index++) {
		struct device_node *node;
		int owner = index;

		node = of_parse_phandle(device->dev.of_node, "interrupt-affinity", index);
		if (node)
			owner = of_cpu_node_to_id(node);
		else if (index && of_find_property(device->dev.of_node, "interrupt-affinity", NULL))
			return -ENXIO;
		of_node_put(node);
		if (owner == cpu)
			return platform_get_irq_optional(device, index);
	}
}

/* For bus_for_each_dev(): returns 1 at the device that has this unit's interrupt for the CPU. */
static int try_device(struct device *generic, void *argument)
{
	struct platform_device *device = to_platform_device(generic);
	struct armpmu_x_irq_info *info = argument;
	const struct device_driver *driver;
	int irq;

	if (!is_unit(device, info->unit))
		return 0;
	irq = armpmu_x_device_irq(device, info->cpu, &info->affinity);
	if (irq > 0 && !irq_is_percpu_devid(irq))
		irq = ordinary_irq(device, info->cpu);
	if (irq <= 0)
		return irq == -ENOMEM ? irq : 0;
	info->irq = irq;

	/* The driver may be unloading, but its module is freed only after a grace period. */
	rcu_read_lock();
	driver = READ_ONCE(generic->driver);
	if (driver)
		strscpy(info->driver, driver->name, sizeof(info->driver));
	rcu_read_unlock();
	return 1;
}

#ifdef CONFIG_ACPI
/* The MADT's entry for @cpu, or NULL. Not every kernel exports its own copy. */
static const struct acpi_madt_generic_interrupt *find_gicc(const struct acpi_table_header *madt,
							   unsigned int cpu)
{
	u64 mpidr = armpmu_x_cpu(cpu)->caps.mpidr & MPIDR_HWID_BITMASK;
	const struct acpi_madt_generic_interrupt *gicc;

	for (u32 at = sizeof(struct acpi_table_madt);
	     at + offsetofend(typeof(*gicc), arm_mpidr) <= madt->length; at += gicc->header.length) {
		gicc = (const void *)madt + at;
		if (!gicc->header.length)
			break;
		if (gicc->header.type == ACPI_MADT_TYPE_GENERIC_INTERRUPT &&
		    (gicc->arm_mpidr & MPIDR_HWID_BITMASK) == mpidr)
			return gicc;
	}
	return NULL;
}

/*
 * ACPI has no device for the PMU, and has one for SPE only if all cores are alike, so
 * read the MADT. The GSI is never unregistered, because the kernel may share its
 * mapping.
 */
static int gicc_irq(u32 unit, const struct acpi_madt_generic_interrupt *gicc)
{
	bool edge = unit == ARMPMU_X_UNIT_PMU && (gicc->flags & ACPI_MADT_PERFORMANCE_IRQ_MODE);
	u32 gsi = gicc->performance_interrupt;

	if (unit == ARMPMU_X_UNIT_SPE)
		gsi = gicc->header.length >= offsetofend(typeof(*gicc), spe_interrupt) ?
		      gicc->spe_interrupt : 0;
	if (!gsi)
		return 0;
	return max(acpi_register_gsi(NULL, gsi, edge ? ACPI_EDGE_SENSITIVE : ACPI_LEVEL_SENSITIVE,
				     ACPI_ACTIVE_HIGH), 0);
}

static int madt_irq(u32 unit, unsigned int cpu)
{
	const struct acpi_madt_generic_interrupt *gicc;
	struct acpi_table_header *madt;
	int irq;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &madt)))
		return 0;
	gicc = find_gicc(madt, cpu);
	irq = gicc ? gicc_irq(unit, gicc) : 0;
	acpi_put_table(madt);
	return irq;
}
#else
static int madt_irq(u32 unit, unsigned int cpu)
{
	return 0;
}
#endif

int armpmu_x_irq_info_find(struct armpmu_x_irq_info *info, u32 unit, unsigned int cpu)
{
	int found;

	*info = (struct armpmu_x_irq_info){ .unit = unit, .cpu = cpu };
	found = bus_for_each_dev(&platform_bus_type, NULL, info, try_device);
	if (!found && !acpi_disabled) {
		info->affinity = NULL;
		info->irq = madt_irq(unit, cpu);
	}
	return min(found, 0);
}
