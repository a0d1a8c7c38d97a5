// SPDX-License-Identifier: GPL-2.0-only
/* Setting up the PMU's state at load. */
#include "core/compat.h"
#include "pmu/cpu.h"
#include "pmu/leased.h"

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
		pmu_cpu->unthrottle = IRQ_WORK_INIT_HARD(armpmu_x_leased_unthrottle);
	}
	ret = armpmu_x_share_init();
	if (ret)
		free_percpu(armpmu_x_pmu_cpus);
	return ret;
}

void armpmu_x_pmu_exit(void)
{
	unsigned int id;

	armpmu_x_share_exit();
	for_each_possible_cpu(id)
		irq_work_sync(&per_cpu_ptr(armpmu_x_pmu_cpus, id)->unthrottle);
	free_percpu(armpmu_x_pmu_cpus);
}
