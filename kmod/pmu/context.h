/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMU's part of a context: its groups, their sample ring and their branch stacks. */
#ifndef ARMPMU_X_PMU_CONTEXT_H
#define ARMPMU_X_PMU_CONTEXT_H

#include "core/context.h"
#include "core/ring.h"
#include "pmu/brbe.h"
#include "pmu/cpu.h"
#include "pmu/group.h"

struct armpmu_x_pmu_context {
	struct armpmu_x_context *context;
	struct armpmu_x_pmu_cpu *pmu_cpu;
	bool needs_decoy;		/* its cycles must stay off the cycle counter */
	u32 nr_groups;
	struct armpmu_x_group *groups;
	struct armpmu_x_pmu_event *events; /* in the order of the configuration */
	struct armpmu_x_windows *windows; /* or NULL */
	struct armpmu_x_ring ring;
	struct armpmu_x_brbe brbe;
};

#define armpmu_x_for_each_group(group, pmu) \
	for ((group) = (pmu)->groups; (group) < (pmu)->groups + (pmu)->nr_groups; (group)++)

/* @pmu starts zeroed. Destroy it even if this fails. */
int armpmu_x_pmu_context_init(struct armpmu_x_pmu_context *pmu, struct armpmu_x_context *context);
void armpmu_x_pmu_context_destroy(struct armpmu_x_pmu_context *pmu);

/* Under hw_lock. If the CPU has a PMU, preparing adds it to the context's units. */
int armpmu_x_pmu_prepare(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err);
void armpmu_x_pmu_finish(struct armpmu_x_pmu_context *pmu);

/* Between those two, on the CPU with interrupts off. Detach even if attaching fails. */
int armpmu_x_pmu_attach(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err);
void armpmu_x_pmu_detach(struct armpmu_x_pmu_context *pmu);

#endif
