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
 * Under hw_lock. A reference is masked on its CPU when it is got, and must be so when it is
 * put. If firmware names no interrupt, *@irq stays NULL, and the other calls do nothing.
 */
int armpmu_x_irq_get(struct armpmu_x_irq **irq, const struct armpmu_x_irq_info *info,
		     irq_handler_t handler);
void armpmu_x_irq_put(struct armpmu_x_irq **irq);

/* On a CPU that has a reference, with interrupts off. */
void armpmu_x_irq_mask(struct armpmu_x_irq *irq);
void armpmu_x_irq_unmask(struct armpmu_x_irq *irq);

#endif
