// SPDX-License-Identifier: GPL-2.0-only
/* The state that all units share on each CPU, and hw_lock. */
#include <linux/cpu.h>
#include <linux/mutex.h>

#include "core/compat.h"
#include "core/cpu.h"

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

void armpmu_x_assert_hw_unlocked(void)
{
	lockdep_assert_not_held(&armpmu_x_hw_mutex);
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
	}
	return 0;
}

void armpmu_x_cpus_exit(void)
{
	free_percpu(armpmu_x_cpus);
}
