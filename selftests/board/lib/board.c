// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "device/explain.h"
#include "device/explain_unit.h"

const struct pmux_machine *board_machine(void)
{
	static struct pmux_machine machine;

	pmux_machine_free(&machine);
	return pmux_machine_probe(&machine) ? NULL : &machine;
}

/* The first of @units that @cpu cannot use, and why; or 0. */
static u32 blocked_unit(const struct pmux_cpu_info *cpu, u32 units, u32 *reason)
{
	*reason = cpu->pmu_unavailable;
	if ((units & ARMPMU_X_UNIT_PMU) && *reason)
		return ARMPMU_X_UNIT_PMU;
	*reason = cpu->spe_unavailable;
	if ((units & ARMPMU_X_UNIT_SPE) && !pmux_cpu_has_spe(cpu))
		return ARMPMU_X_UNIT_SPE;
	*reason = cpu->brbe_unavailable;
	return *reason ? units & ARMPMU_X_UNIT_BRBE : 0;
}

/* The key of a skip, from the list in runner/skips.py. */
static const char *unit_key(u32 unit)
{
	if (unit == ARMPMU_X_UNIT_PMU)
		return "pmu";
	return unit == ARMPMU_X_UNIT_SPE ? "spe" : "brbe";
}

int board_find_cpu(u32 units, const char **lack)
{
	const struct pmux_machine *machine = board_machine();
	static char text[1024];

	*lack = "[module] the module is not loaded";
	for (size_t i = machine ? machine->nr_cpus : 0; i--;) {
		const struct pmux_cpu_info *cpu = &machine->cpus[i];
		u32 reason, unit = blocked_unit(cpu, units, &reason);

		if (!unit)
			return (int)cpu->cpu;
		snprintf(text, sizeof(text), "[%s] %s", unit_key(unit),
			 pmux_explain_unit(unit, reason, (int)cpu->cpu).message);
		*lack = text;
	}
	return -1;
}

bool board_pin(unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

bool board_soak(void)
{
	return !strcmp(getenv("PMUX_SOAK") ?: "", "1");
}
