/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lending uncore units to raw access. A CPU holds ARMPMU_X_UNIT_DSU, which is its own cluster's,
 * or ARMPMU_X_UNIT_DMC, which is all the memory controllers. @kinds is a mask of those.
 */
#ifndef ARMPMU_X_UNCORE_HOLD_H
#define ARMPMU_X_UNCORE_HOLD_H

#include "core/cpu.h"
#include "core/error.h"

/* What a unit's registers were saved before. */
enum armpmu_x_uncore_slot {
	ARMPMU_X_BEFORE_BATCH,
	ARMPMU_X_BEFORE_PERSISTENT_WRITES,
};

/* These need hw_lock. No perf event can be opened on a unit that is held. */

int armpmu_x_uncore_hold(const struct armpmu_x_cpu *cpu, u32 kind, struct armpmu_x_refusal *err);
/* A held unit that the module has not bound can be taken by the kernel's driver, writes and all. */
int armpmu_x_uncore_check_held(const struct armpmu_x_cpu *cpu, u32 kind,
			       struct armpmu_x_refusal *err);
void armpmu_x_uncore_release(const struct armpmu_x_cpu *cpu, u32 kinds);
/* How many of the units that @cpu holds have raised their interrupt since it took them. */
u32 armpmu_x_uncore_interrupts(const struct armpmu_x_cpu *cpu);

/* These run on @cpu with interrupts off. */

void armpmu_x_uncore_save(const struct armpmu_x_cpu *cpu, u32 kinds, enum armpmu_x_uncore_slot slot);
void armpmu_x_uncore_restore(const struct armpmu_x_cpu *cpu, u32 kinds,
			     enum armpmu_x_uncore_slot slot);

#endif
