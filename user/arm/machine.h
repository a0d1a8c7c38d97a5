/* SPDX-License-Identifier: GPL-2.0-only */
/* A machine's CPUs, and the profiling units that each has. device/machine.h reads them. */
#ifndef PMUX_ARM_MACHINE_H
#define PMUX_ARM_MACHINE_H

#include "armpmu_x.h"
#include "util/cpus.h"

struct pmux_cpu_info {
	u32 cpu;
	u64 attributes;			/* BIT_ULL(ARMPMU_X_ATTR_*) of those given; others are 0 */
	u64 midr, revidr, dfr0, dfr1;
	u64 pmceid[2], pmmir;
	u64 pmbidr, pmsidr;
	u32 nr_counters;
	u32 pmu_unavailable, spe_unavailable, brbe_unavailable;	/* enum armpmu_x_reason, or 0 */
	char spe_driver[64];
};

struct pmux_machine {
	char version[64];		/* the module's */
	u32 pmu_mode;			/* enum armpmu_x_pmu_mode */
	u32 features;			/* ARMPMU_X_FEATURE_* */
	struct pmux_cpu_info *cpus;	/* the online ones, in ascending order */
	size_t nr_cpus;
};

void pmux_machine_free(struct pmux_machine *machine);
/* NULL if @cpu is offline. */
const struct pmux_cpu_info *pmux_machine_cpu(const struct pmux_machine *machine, unsigned int cpu);
/* The first online CPU of @cpus; failing that, of the machine. */
const struct pmux_cpu_info *pmux_machine_first(const struct pmux_machine *machine,
					       const struct pmux_cpus *cpus);

static inline bool pmux_cpu_has_spe(const struct pmux_cpu_info *cpu)
{
	return !cpu->spe_unavailable || cpu->spe_unavailable == ARMPMU_X_REASON_NO_INTERRUPT;
}

static inline u32 pmux_cpu_unavailable_reason(const struct pmux_cpu_info *cpu, u32 unit)
{
	if (unit == ARMPMU_X_UNIT_SPE)
		return cpu->spe_unavailable;
	return unit == ARMPMU_X_UNIT_BRBE ? cpu->brbe_unavailable : cpu->pmu_unavailable;
}

#endif
