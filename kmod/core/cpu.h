/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module keeps for each CPU.
 *
 * Who has which hardware changes under the claims lock. What a CPU's interrupts
 * and context switches use changes only on that CPU, with interrupts off. So
 * those paths take no lock, and whatever a cross-call has unhooked may be freed.
 */
#ifndef ARMPMU_X_CORE_CPU_H
#define ARMPMU_X_CORE_CPU_H

#include <linux/hrtimer.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "core/caps.h"
#include "pmu/counter.h"

struct armpmu_x_context;
struct armpmu_x_irq;
struct armpmu_x_raw_cpu;

/* Turns on the shared counters: see pmu/multiplex.c. */
struct armpmu_x_multiplexer {
	struct list_head groups;	/* counted ones, first in line first */
	u64 shared;			/* a bit for each of the CPU's counters that they share */
	bool multiplexing;		/* the started groups do not all fit */
	bool waiting;			/* and one that should be counting is left out */
	bool timer_runs;
	u64 since;
	u64 waited;			/* in this turn */
	struct hrtimer timer;
};

/* The PMU, while the module owns it: see pmu/direct.c. */
struct armpmu_x_direct {
	struct armpmu_x_irq *irq;
	unsigned int users;
	u32 used;			/* a bit for each hardware counter */
	u32 saved_overflows;
	struct armpmu_x_counter *at[ARMPMU_X_CYCLE_COUNTER + 1];
};

struct armpmu_x_cpu {
	unsigned int id;
	bool online;
	struct armpmu_x_caps caps;
	struct list_head contexts;

	struct armpmu_x_counter counters[ARMPMU_X_MAX_COUNTERS];
	struct armpmu_x_multiplexer mux;
	struct armpmu_x_direct direct;

	struct armpmu_x_context *spe_owner;
	struct armpmu_x_context *brbe_owner;
	struct armpmu_x_irq *spe_irq;	/* while SPE is held, if it has an interrupt */
	u32 raw_units;			/* ARMPMU_X_UNIT_* with raw writes that are not undone */
	struct armpmu_x_raw_cpu *raw;
};

extern struct armpmu_x_cpu __percpu *armpmu_x_cpus;

static inline struct armpmu_x_cpu *armpmu_x_cpu(unsigned int id)
{
	return per_cpu_ptr(armpmu_x_cpus, id);
}

static inline struct armpmu_x_cpu *armpmu_x_this_cpu(void)
{
	return this_cpu_ptr(armpmu_x_cpus);
}

/* Run @function there with interrupts off, and wait for it. */
static inline void armpmu_x_on_cpu(const struct armpmu_x_cpu *cpu, smp_call_func_t function,
				   void *argument)
{
	smp_call_function_single(cpu->id, function, argument, 1);
}

extern struct mutex armpmu_x_hw_mutex; /* hotplug itself takes this alone */

/* The claims lock also holds off hotplug. Never touch user memory under it. */
void armpmu_x_hw_lock(void);
void armpmu_x_hw_unlock(void);
void armpmu_x_assert_hw_locked(void);

/* The ARMPMU_X_UNIT_* that sessions hold there. Under the claims lock, or on that CPU. */
u32 armpmu_x_cpu_session_units(const struct armpmu_x_cpu *cpu);

int armpmu_x_cpus_init(void);
void armpmu_x_cpus_exit(void);

/* While anyone holds a reference, the hardware's state is kept across deep idle. They sleep. */
void armpmu_x_pm_get(void);
void armpmu_x_pm_put(void);

#endif
