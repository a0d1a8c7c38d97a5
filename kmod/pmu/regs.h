/* SPDX-License-Identifier: GPL-2.0-only */
/* A counter's registers, by its hardware index. PMSELR_EL0 is not used, since KVM resets it. */
#ifndef ARMPMU_X_PMU_REGS_H
#define ARMPMU_X_PMU_REGS_H

#include "core/cpu.h"
#include "core/sysreg.h"
#include "pmu/counter.h"

u32 armpmu_x_read_count(unsigned int index);
/* The counter overflows when the low 32 bits of @count wrap, however wide it is. */
void armpmu_x_write_count(const struct armpmu_x_cpu *cpu, unsigned int index, u32 count);

void armpmu_x_write_type(unsigned int index, u32 type);
/* Whether the counter's event and exception levels are still those of @type. */
bool armpmu_x_has_type(unsigned int index, u32 type);
/* Write @to, unless the register has it already. Returns whether the register had @from. */
bool armpmu_x_change_type(unsigned int index, u32 from, u32 to);

/* Whether both the PMU and this counter are enabled. */
static inline bool armpmu_x_is_counting(unsigned int index)
{
	return (armpmu_x_read(PMCR_EL0) & ARMPMU_X_BITS(PMCR_EL0, E)) &&
	       (armpmu_x_read(PMCNTENSET_EL0) & BIT_ULL(index));
}

#endif
