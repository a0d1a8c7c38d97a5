/* SPDX-License-Identifier: GPL-2.0-only */
/* The DSUs and DMC-620s that firmware describes, and being their driver where they have none. */
#ifndef ARMPMU_X_UNCORE_DEVICE_H
#define ARMPMU_X_UNCORE_DEVICE_H

#include "core/cpu.h"

struct armpmu_x_uncore;

/*
 * These three need the hotplug steps to be in place. They touch no register but a DSU's IDs and a
 * DMC-620's overflow flags.
 */
int armpmu_x_uncore_init(void);
/* Events can be opened from now on, so the load must not fail after this. */
void armpmu_x_uncore_bind(void);
void armpmu_x_uncore_exit(void);
/* Raw writes must wait for the load to end: they could raise an interrupt that has no handler. */
int armpmu_x_uncore_await_binding(void);

/* NULL if firmware describes none for @cpu. */
struct armpmu_x_uncore *armpmu_x_uncore_dsu(const struct armpmu_x_cpu *cpu);

/* On @cpu, under hw_lock, when cpu->online has changed. */
void armpmu_x_uncore_hotplug(struct armpmu_x_cpu *cpu);
/* For core/pm.h, both to suspend and to resume. A cluster may lose power with its last core. */
void armpmu_x_uncore_sync_cluster(struct armpmu_x_cpu *cpu);

#endif
