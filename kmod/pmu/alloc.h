/* SPDX-License-Identifier: GPL-2.0-only */
/* Counter allocation: how many counters a CPU holds. It runs on that CPU, with interrupts off. */
#ifndef ARMPMU_X_PMU_ALLOC_H
#define ARMPMU_X_PMU_ALLOC_H

#include "pmu/counter.h"

/* Get and return shared counters to suit the rotation list. Fails if a group could never run. */
int armpmu_x_alloc_balance(struct armpmu_x_pmu_cpu *pmu_cpu);
/* Get a counter that is not shared, evicting a shared one if need be. Balance afterwards. */
struct armpmu_x_counter *armpmu_x_alloc_pinned(struct armpmu_x_pmu_cpu *pmu_cpu,
					       enum armpmu_x_kind kind);

#endif
