/* SPDX-License-Identifier: GPL-2.0-only */
/* The interrupt of a CPU's PMU or SPE: where firmware says it is, and holding it. */
#ifndef ARMPMU_X_CORE_IRQ_H
#define ARMPMU_X_CORE_IRQ_H

#include <linux/interrupt.h>

#include "spe/device.h"

#define ARMPMU_X_SPE_COMPATIBLE		"arm,statistical-profiling-extension-v1"
#define ARMPMU_X_SPE_ACPI_DEVICE	"arm,spe-v1"

struct armpmu_x_irq_info {
	u32 unit;
	unsigned int cpu;
	int irq;			/* 0 if firmware names none */
	const struct cpumask *affinity;
	char driver[ARMPMU_X_DRIVER_NAME_BYTES]; /* bound to the device, or empty */
};

/* core/irq_firmware.c. It fails only for lack of memory. */
int armpmu_x_irq_info_find(struct armpmu_x_irq_info *info, u32 unit, unsigned int cpu);

/*
 * Under the claims lock. The CPUs on one interrupt share a line. With no
 * interrupt the line is NULL, and the other calls do nothing.
 */
bool armpmu_x_irq_is_taken(const struct armpmu_x_irq_info *info);
int armpmu_x_irq_get(struct armpmu_x_irq **irq, const struct armpmu_x_irq_info *info,
		     irq_handler_t handler);
void armpmu_x_irq_enable(struct armpmu_x_irq *irq, const struct armpmu_x_cpu *cpu);
void armpmu_x_irq_put(struct armpmu_x_irq **irq, const struct armpmu_x_cpu *cpu);

/* On the CPU that holds @irq, with interrupts off. */
void armpmu_x_irq_mask(struct armpmu_x_irq *irq);
void armpmu_x_irq_unmask(struct armpmu_x_irq *irq);

#endif
