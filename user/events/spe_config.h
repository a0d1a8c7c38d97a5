/* SPDX-License-Identifier: GPL-2.0-only */
/* From an SPE event to the configuration that the module takes. */
#ifndef PMUX_EVENTS_SPE_CONFIG_H
#define PMUX_EVENTS_SPE_CONFIG_H

#include "arm/machine.h"
#include "events/parse.h"

/*
 * All of an SPE event's configuration, for @cpus of @machine, with defaults for
 * what is not said. The target keeps @busy_cpus of them busy. Announces a period
 * that it had to round.
 */
int pmux_spe_config_of(const struct pmux_event *event, const struct pmux_machine *machine,
		       const struct pmux_cpus *cpus, u32 busy_cpus,
		       struct armpmu_x_spe_config *config);
/* The shortest period that this CPU advises. */
u32 pmux_spe_advised_period(const struct pmux_cpu_info *cpu);

#endif
