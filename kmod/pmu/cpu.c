// SPDX-License-Identifier: GPL-2.0-only
/* Setting up the PMU's state at load. */
#include "pmu/cpu.h"

struct armpmu_x_pmu_cpu __percpu *armpmu_x_pmu_cpus __read_mostly;

int armpmu_x_pmu_init(void)
{
	int ret = armpmu_x_pmu_choose_mode();
	unsigned int id;

	if (ret)
		return ret;
	armpmu_x_pmu_cpus = alloc_percpu(struct armpmu_x_pmu_cpu);
	if (!armpmu_x_pmu_cpus)
		return -ENOMEM;
	for_each_possible_cpu(id) {
		struct armpmu_x_pmu_cpu *pmu_cpu = per_cpu_ptr(armpmu_x_pmu_cpus, id);

		pmu_cpu->cpu = armpmu_x_cpu(id);
		armpmu_x_multiplex_init(&pmu_cpu->mux);
	}
	return 0;
}

void armpmu_x_pmu_exit(void)
{
	free_percpu(armpmu_x_pmu_cpus);
}
