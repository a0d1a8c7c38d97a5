// SPDX-License-Identifier: GPL-2.0-only
/* The state of each CPU, and the lock on who has its hardware. */
#include <linux/cpu.h>
#include <linux/mutex.h>

#include "pmu/group.h"

struct armpmu_x_cpu __percpu *armpmu_x_cpus __read_mostly;

DEFINE_MUTEX(armpmu_x_hw_mutex);

void armpmu_x_hw_lock(void)
{
	cpus_read_lock();
	mutex_lock(&armpmu_x_hw_mutex);
}

void armpmu_x_hw_unlock(void)
{
	mutex_unlock(&armpmu_x_hw_mutex);
	cpus_read_unlock();
}

void armpmu_x_assert_hw_locked(void)
{
	lockdep_assert_held(&armpmu_x_hw_mutex);
}

u32 armpmu_x_cpu_session_units(const struct armpmu_x_cpu *cpu)
{
	u32 units = (cpu->spe_owner ? ARMPMU_X_UNIT_SPE : 0) |
		    (cpu->brbe_owner ? ARMPMU_X_UNIT_BRBE : 0);

	for (unsigned int slot = 0; slot < ARMPMU_X_MAX_COUNTERS; slot++) {
		if (cpu->counters[slot].held)
			units |= ARMPMU_X_UNIT_PMU;
	}
	return units;
}

int armpmu_x_cpus_init(void)
{
	unsigned int id;

	armpmu_x_cpus = alloc_percpu(struct armpmu_x_cpu);
	if (!armpmu_x_cpus)
		return -ENOMEM;
	for_each_possible_cpu(id) {
		struct armpmu_x_cpu *cpu = armpmu_x_cpu(id);

		cpu->id = id;
		INIT_LIST_HEAD(&cpu->contexts);
		armpmu_x_multiplex_init(&cpu->mux);
	}
	return 0;
}

void armpmu_x_cpus_exit(void)
{
	free_percpu(armpmu_x_cpus);
}
