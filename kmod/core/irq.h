/* SPDX-License-Identifier: GPL-2.0-only */
/* Requesting the interrupt of a CPU's PMU or SPE. */
#ifndef ARMPMU_X_CORE_IRQ_H
#define ARMPMU_X_CORE_IRQ_H

#include <linux/interrupt.h>

#include "core/cpu.h"
#include "core/irq_firmware.h"

/* A requested interrupt. All CPUs that it reaches share one, which counts its users. */
struct armpmu_x_irq;

/* Whether a driver other than this module has a handler on the interrupt. It needs no lock. */
bool armpmu_x_irq_is_taken(const struct armpmu_x_irq_info *info);

/*
 * Under hw_lock. A new reference is disabled on its CPU. If firmware names no interrupt,
 * getting it succeeds and leaves *@irq NULL, and the other two do nothing.
 */
int armpmu_x_irq_get(struct armpmu_x_irq **irq, const struct armpmu_x_irq_info *info,
		     irq_handler_t handler);
void armpmu_x_irq_enable(struct armpmu_x_irq *irq, const struct armpmu_x_cpu *cpu);
void armpmu_x_irq_put(struct armpmu_x_irq **irq, const struct armpmu_x_cpu *cpu);

/* On a CPU that has enabled @irq, with interrupts off. */
void armpmu_x_irq_mask(struct armpmu_x_irq *irq);
void armpmu_x_irq_unmask(struct armpmu_x_irq *irq);

#endif
