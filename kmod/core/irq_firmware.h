/* SPDX-License-Identifier: GPL-2.0-only */
/* The interrupt that the device tree or ACPI gives a CPU's PMU or SPE. */
#ifndef ARMPMU_X_CORE_IRQ_FIRMWARE_H
#define ARMPMU_X_CORE_IRQ_FIRMWARE_H

#include <linux/cpumask.h>
#include <linux/types.h>

#define ARMPMU_X_SPE_COMPATIBLE		"arm,statistical-profiling-extension-v1"
#define ARMPMU_X_SPE_ACPI_DEVICE	"arm,spe-v1"

#define ARMPMU_X_DRIVER_NAME_BYTES	32

struct armpmu_x_irq_info {
	u32 unit;			/* ARMPMU_X_UNIT_PMU or ARMPMU_X_UNIT_SPE */
	unsigned int cpu;
	int irq;			/* 0 if firmware names none */
	const struct cpumask *affinity;	/* the partition of a per-CPU interrupt, or NULL */
	char driver[ARMPMU_X_DRIVER_NAME_BYTES]; /* that is bound to the device, or empty */
};

/* Fails only for lack of memory. */
int armpmu_x_irq_info_find(struct armpmu_x_irq_info *info, u32 unit, unsigned int cpu);

#endif
