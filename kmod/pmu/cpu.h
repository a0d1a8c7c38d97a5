/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMU's state on each CPU, which all sessions share. */
#ifndef ARMPMU_X_PMU_CPU_H
#define ARMPMU_X_PMU_CPU_H

#include "core/cpu.h"
#include "pmu/counter.h"
#include "pmu/direct.h"
#include "pmu/multiplex.h"
#include "pmu/share.h"

struct armpmu_x_brbe;
struct pmu;

struct armpmu_x_pmu_cpu {
	struct armpmu_x_cpu *cpu;
	struct armpmu_x_brbe *brbe;	/* of the context that owns BRBE here, or NULL */
	struct armpmu_x_multiplexer mux;
	struct armpmu_x_direct direct;

	/* Leased mode */
	struct armpmu_x_share share;
	struct pmu *driver;		/* known from the first lease on */
	struct irq_work unthrottle;
	struct armpmu_x_counter *decoy;	/* takes the cycle counter, so that no other lease does */
	unsigned int decoy_users;

	unsigned int nr_held;
	/* A counter's slot here has nothing to do with its index in the hardware. */
	struct armpmu_x_counter counters[ARMPMU_X_MAX_COUNTERS];
};

/* Every slot, held or not. */
#define armpmu_x_for_each_counter(counter, pmu_cpu) \
	for ((counter) = (pmu_cpu)->counters; \
	     (counter) < (pmu_cpu)->counters + ARMPMU_X_MAX_COUNTERS; (counter)++)

extern struct armpmu_x_pmu_cpu __percpu *armpmu_x_pmu_cpus;

static inline struct armpmu_x_pmu_cpu *armpmu_x_pmu_cpu(const struct armpmu_x_cpu *cpu)
{
	return per_cpu_ptr(armpmu_x_pmu_cpus, cpu->id);
}

static inline struct armpmu_x_pmu_cpu *armpmu_x_this_pmu_cpu(void)
{
	return this_cpu_ptr(armpmu_x_pmu_cpus);
}

int armpmu_x_pmu_init(void);
void armpmu_x_pmu_exit(void);

#endif
