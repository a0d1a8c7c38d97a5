/* SPDX-License-Identifier: GPL-2.0-only */
/* A counter's registers, by its hardware index. KVM resets PMSELR_EL0, so that is not used. */
#ifndef ARMPMU_X_PMU_REGS_H
#define ARMPMU_X_PMU_REGS_H

#include "core/cpu.h"
#include "core/sysreg.h"
#include "pmu/counter.h"

u32 armpmu_x_read_count(unsigned int index);
/* The counter then overflows when its low 32 bits wrap, however wide it is. */
void armpmu_x_write_count(const struct armpmu_x_cpu *cpu, unsigned int index, u32 count);

void armpmu_x_write_type(unsigned int index, u32 type);
bool armpmu_x_has_type(unsigned int index, u32 type);

/* Whether the PMU runs, and this counter in it. */
static inline bool armpmu_x_is_counting(unsigned int index)
{
	return (armpmu_x_read(PMCR_EL0) & ARMPMU_X_BITS(PMCR_EL0, E)) &&
	       (armpmu_x_read(PMCNTENSET_EL0) & BIT_ULL(index));
}

#endif
