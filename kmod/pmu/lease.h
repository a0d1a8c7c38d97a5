/* SPDX-License-Identifier: GPL-2.0-only */
/* A lease: the perf event through which the kernel's driver lends the module a counter. */
#ifndef ARMPMU_X_PMU_LEASE_H
#define ARMPMU_X_PMU_LEASE_H

#include <linux/perf_event.h>

#include "core/cpu.h"
#include "pmu/counter.h"

/* No counter that the module may touch. */
#define ARMPMU_X_NO_INDEX	ARMPMU_X_MAX_COUNTERS

/* Take and return a disabled lease on @cpu. Success shows that the kernel's driver is there. */
int armpmu_x_lease_try(unsigned int cpu);

/*
 * Under hw_lock. Find out how the driver numbers its counters, and check that it treats a
 * lease as leased mode assumes. After one success, this does nothing.
 */
int armpmu_x_lease_prove(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err);

/* This may sleep. The lease counts event @number at no level. Returns an ERR_PTR() on failure. */
struct perf_event *armpmu_x_lease_create(unsigned int cpu, u16 number, bool pinned,
					 perf_overflow_handler_t handler);

/* The rest run on the lease's CPU, with interrupts off. */

/* The hardware counter that @lease is running on now, or ARMPMU_X_NO_INDEX. */
unsigned int armpmu_x_lease_index(const struct armpmu_x_cpu *cpu, const struct perf_event *lease);
/* Whether a new lease's counter holds what the driver wrote for it. This only reads. */
bool armpmu_x_lease_reads_back(const struct armpmu_x_cpu *cpu, const struct perf_event *lease);

#endif
