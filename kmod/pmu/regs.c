// SPDX-License-Identifier: GPL-2.0-only
/* A counter's registers, by its hardware index. */
#include "pmu/regs.h"

#define EVENT_BITS	((u32)ARMPMU_X_BITS(TYPE, evtCount))
#define LEVEL_BITS	(ARMPMU_X_FILTER_EXCLUDE_ALL | (u32)ARMPMU_X_BITS(TYPE, NSH))

#define READ_COUNT(n)	case n: return armpmu_x_mrs(ARMPMU_X_PMEVCNTR(n));
#define WRITE_COUNT(n)	case n: armpmu_x_msr(ARMPMU_X_PMEVCNTR(n), value); return;
#define READ_TYPE(n)	case n: return armpmu_x_mrs(ARMPMU_X_PMEVTYPER(n));
#define WRITE_TYPE(n)	case n: armpmu_x_msr(ARMPMU_X_PMEVTYPER(n), type); return;

u32 armpmu_x_read_count(unsigned int index)
{
	switch (index) {
	ARMPMU_X_0_TO_30(READ_COUNT)
	case ARMPMU_X_CYCLE_COUNTER:
		return armpmu_x_read(PMCCNTR_EL0);
	default:
		return armpmu_x_read(PMICNTR_EL0);
	}
}

void armpmu_x_write_count(const struct armpmu_x_cpu *cpu, unsigned int index, u32 count)
{
	u64 value = count;

	/* Both modes run 64-bit counters with PMCR_EL0.LC and LP set. */
	if (index >= ARMPMU_X_CYCLE_COUNTER || cpu->caps.pmu_version >= ARMPMU_X_PMUVER_64_BIT)
		value |= GENMASK_ULL(63, 32);

	switch (index) {
	ARMPMU_X_0_TO_30(WRITE_COUNT)
	case ARMPMU_X_CYCLE_COUNTER:
		armpmu_x_write(PMCCNTR_EL0, value);
		return;
	default:
		armpmu_x_write(PMICNTR_EL0, value);
	}
}

static u32 read_type(unsigned int index)
{
	switch (index) {
	ARMPMU_X_0_TO_30(READ_TYPE)
	case ARMPMU_X_CYCLE_COUNTER:
		return armpmu_x_read(PMCCFILTR_EL0);
	default:
		return armpmu_x_read(PMICFILTR_EL0);
	}
}

bool armpmu_x_has_type(unsigned int index, u32 type)
{
	u32 compared = index < ARMPMU_X_CYCLE_COUNTER ? LEVEL_BITS | EVENT_BITS : LEVEL_BITS;

	return !((read_type(index) ^ type) & compared);
}

void armpmu_x_write_type(unsigned int index, u32 type)
{
	switch (index) {
	ARMPMU_X_0_TO_30(WRITE_TYPE)
	case ARMPMU_X_CYCLE_COUNTER:
		armpmu_x_write(PMCCFILTR_EL0, type & LEVEL_BITS);
		return;
	default:
		armpmu_x_write(PMICFILTR_EL0, type & LEVEL_BITS);
	}
}

/* Under KVM, each write makes the host build a new perf event. */
bool armpmu_x_change_type(unsigned int index, u32 from, u32 to)
{
	bool intact = armpmu_x_has_type(index, from);

	if (from != to || !intact)
		armpmu_x_write_type(index, to);
	return intact;
}
