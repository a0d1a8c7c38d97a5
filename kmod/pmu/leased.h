/* SPDX-License-Identifier: GPL-2.0-only */
/* Leased mode: the module borrows counters from the kernel's PMU driver. */
#ifndef ARMPMU_X_PMU_LEASED_H
#define ARMPMU_X_PMU_LEASED_H

#include "pmu/counter.h"

extern const struct armpmu_x_pmu_ops armpmu_x_leased_ops;

/* This may sleep. A lease for a counter of @kind, or an ERR_PTR(). */
struct perf_event *armpmu_x_leased_create(unsigned int cpu, enum armpmu_x_kind kind, bool pinned);

/* The rest run on the counter's CPU, with interrupts off. */

/* Put a counter on a new lease, or take it off. Its total and its next overflow carry over. */
void armpmu_x_leased_install(struct armpmu_x_counter *counter, struct perf_event *lease);
struct perf_event *armpmu_x_leased_uninstall(struct armpmu_x_counter *counter);

/* The irq_work that lets throttled leases count again. */
void armpmu_x_leased_unthrottle(struct irq_work *work);

/* Whether perf is recording branch stacks on @counter's CPU. Never so in direct mode. */
bool armpmu_x_leased_brbe_busy(const struct armpmu_x_counter *counter);

#endif
