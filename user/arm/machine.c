// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "arm/machine.h"

void pmux_machine_free(struct pmux_machine *machine)
{
	free(machine->cpus);
	*machine = (struct pmux_machine){};
}

const struct pmux_cpu_info *pmux_machine_cpu(const struct pmux_machine *machine, unsigned int cpu)
{
	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (machine->cpus[i].cpu == cpu)
			return &machine->cpus[i];
	return NULL;
}

const struct pmux_cpu_info *pmux_machine_first(const struct pmux_machine *machine,
					       const struct pmux_cpus *cpus)
{
	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (pmux_cpus_has(cpus, machine->cpus[i].cpu))
			return &machine->cpus[i];
	return machine->cpus;
}
