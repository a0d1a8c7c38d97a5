/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving and restoring the units' registers when deep idle powers a core off. */
#ifndef ARMPMU_X_CORE_PM_H
#define ARMPMU_X_CORE_PM_H

#include "core/cpu.h"

/* These run on @cpu with interrupts off, whether or not the unit is in use there. */
struct armpmu_x_pm_ops {
	void (*suspend)(struct armpmu_x_cpu *cpu);
	void (*resume)(struct armpmu_x_cpu *cpu);
};

/* The units are suspended in the order of @ops, and resumed in the reverse order. */
void armpmu_x_pm_init(const struct armpmu_x_pm_ops *ops, unsigned int nr_ops);

/* The CPU PM notifier is registered only while someone holds a reference. These may sleep. */
void armpmu_x_pm_get(void);
void armpmu_x_pm_put(void);

#endif
