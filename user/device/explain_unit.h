/* SPDX-License-Identifier: GPL-2.0-only */
/* Why the PMU, SPE or BRBE is unavailable. */
#ifndef PMUX_DEVICE_EXPLAIN_UNIT_H
#define PMUX_DEVICE_EXPLAIN_UNIT_H

#include "arm/machine.h"
#include "device/explain.h"

/* @unit (one ARMPMU_X_UNIT_*) is unavailable on @cpu for @reason, as netlink reports it. */
struct pmux_explanation pmux_explain_unit(u32 unit, u32 reason, int cpu);

/*
 * The same for a given @host and @machine, which is zeroed if the module is not loaded. The
 * result is empty if @reason is not one that makes a unit unavailable.
 */
struct pmux_explanation pmux_host_explain_unit(const struct pmux_host *host,
					       const struct pmux_machine *machine, u32 unit,
					       u32 reason,
					       int cpu);
/* Firmware may trap @what, which the module's parameter firmware_allows calls @word. */
struct pmux_explanation pmux_explain_trap(const char *what, const char *word);
/* @unit is in use by session @id. */
struct pmux_explanation pmux_explain_conflict(u32 unit, u64 id);

#endif
