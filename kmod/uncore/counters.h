/* SPDX-License-Identifier: GPL-2.0-only */
/* An uncore unit's counters, which lose nothing to an overflow or a power-down. */
#ifndef ARMPMU_X_UNCORE_COUNTERS_H
#define ARMPMU_X_UNCORE_COUNTERS_H

#include <linux/interrupt.h>

#include "uncore/unit.h"

/* These run with interrupts off, on one of the unit's CPUs. */

/* @attr must last until the counter is stopped. */
void armpmu_x_uncore_start(struct armpmu_x_uncore *unit, unsigned int n,
			   const struct perf_event_attr *attr);
/* Both return the events since the counter was started or last read. */
u64 armpmu_x_uncore_read(struct armpmu_x_uncore *unit, unsigned int n);
u64 armpmu_x_uncore_stop(struct armpmu_x_uncore *unit, unsigned int n);
/* Call this on @unit before it may lose power, and after it may have. */
void armpmu_x_uncore_sync(void *unit);

irqreturn_t armpmu_x_uncore_interrupt(int irq, void *unit);

#endif
