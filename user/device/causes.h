/* SPDX-License-Identifier: GPL-2.0-only */
/* The wording itself, for a host that is given rather than read. */
#ifndef PMUX_DEVICE_CAUSES_H
#define PMUX_DEVICE_CAUSES_H

#include "device/explain.h"
#include "device/host.h"
#include "device/machine.h"

/* The text is the cause, then a newline and the cure if there is one. */
__printf(2, 3) struct pmux_explanation pmux_explanation_of(const char *code, const char *format, ...);

struct pmux_explanation pmux_cause_of_device(const struct pmux_host *host, int error);
struct pmux_explanation pmux_cause_of_perf_event(const struct pmux_host *host, int error);
/* @machine is zeroed if the module is not loaded. Nothing, for a reason that is no block. */
struct pmux_explanation pmux_cause_of_unavailable(const struct pmux_host *host,
						  const struct pmux_machine *machine, u32 unit, u32 reason,
						  int cpu);
/* Session @id has @unit. */
struct pmux_explanation pmux_cause_of_clash(u32 unit, u64 id);

#endif
