/* SPDX-License-Identifier: GPL-2.0-only */
/* Leased mode: the module borrows counters from the kernel's PMU driver. */
#ifndef ARMPMU_X_PMU_LEASED_H
#define ARMPMU_X_PMU_LEASED_H

#include "pmu/counter.h"

extern const struct armpmu_x_pmu_ops armpmu_x_leased_ops;

/* Take and return a disabled lease on @cpu. Success shows that the kernel's driver is there. */
int armpmu_x_leased_try(unsigned int cpu);

/* On @counter's CPU: whether perf is recording branch stacks there. Never so in direct mode. */
bool armpmu_x_leased_brbe_busy(const struct armpmu_x_counter *counter);

#endif
