/* SPDX-License-Identifier: GPL-2.0-only */
/* Direct mode: the module owns the PMU and its interrupt. */
#ifndef ARMPMU_X_PMU_DIRECT_H
#define ARMPMU_X_PMU_DIRECT_H

#include "pmu/counter.h"

struct armpmu_x_irq;

/* One CPU's state. Masks and arrays go by a counter's hardware index. */
struct armpmu_x_direct {
	struct armpmu_x_irq *irq;
	unsigned int users;		/* of @irq, under hw_lock */
	unsigned int claims;		/* each counter in use, and raw access */
	u32 used;
	bool freezes;			/* the module has set PMCR_EL0.FZO */
	u32 saved_overflows;		/* flags that were pending when the CPU powered down */
	struct armpmu_x_counter *counters[ARMPMU_X_CYCLE_COUNTER + 1];
};

extern const struct armpmu_x_pmu_ops armpmu_x_direct_ops;

/*
 * On the CPU with interrupts off, between get() and put(). The first claim resets the PMU and
 * enables its interrupt.
 */
void armpmu_x_direct_claim(struct armpmu_x_cpu *cpu);
void armpmu_x_direct_unclaim(struct armpmu_x_cpu *cpu);

/* Whether the module owns the PMU, and can have any general counter's overflow stop them all. */
bool armpmu_x_direct_can_freeze(const struct armpmu_x_cpu *cpu);
/* On the CPU with interrupts off. Turning it off is allowed in either mode, on any PMU. */
void armpmu_x_direct_freeze(const struct armpmu_x_cpu *cpu, bool on_overflow);

/* For core/pm.h. In leased mode they do nothing. */
void armpmu_x_direct_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_direct_resume(struct armpmu_x_cpu *cpu);

#endif
