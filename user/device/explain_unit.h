/* SPDX-License-Identifier: GPL-2.0-only */
/* Why the PMU, SPE or BRBE is unavailable. */
#ifndef PMUX_DEVICE_EXPLAIN_UNIT_H
#define PMUX_DEVICE_EXPLAIN_UNIT_H

#include "arm/machine.h"
#include "device/explain.h"

/* @unit (one ARMPMU_X_UNIT_*) is blocked on @cpu for @reason, as netlink reports it. */
struct pmux_explanation pmux_explain_unit(u32 unit, u32 reason, int cpu);

/* @machine is zeroed if the module is not loaded. Nothing, for a reason that is no block. */
struct pmux_explanation pmux_host_explain_unit(const struct pmux_host *host,
					       const struct pmux_machine *machine, u32 unit, u32 reason,
					       int cpu);
/* Session @id has @unit. */
struct pmux_explanation pmux_explain_conflict(u32 unit, u64 id);

#endif
