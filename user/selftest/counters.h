/* SPDX-License-Identifier: GPL-2.0-only */
/* Self-tests of the PMU, and steps that program a counter for any self-test. */
#ifndef PMUX_SELFTEST_COUNTERS_H
#define PMUX_SELFTEST_COUNTERS_H

#include "selftest/check.h"

#define PMUX_EVENT_SW_INCR	0x00
#define PMUX_EVENT_CYCLES	0x11

/* In PMEVTYPER: count at every level of the kernel and of user space. */
#define PMUX_ALL_LEVELS		ARMPMU_X_BITS(TYPE, NSH)

/* Steps that stop all counters and clear their flags, then enable the PMU, with @pmcr's bits. */
void pmux_plan_quiet_pmu(struct pmux_batch *batch, u64 pmcr);
/* Steps that start counter @n from @value. */
void pmux_plan_counter(struct pmux_batch *batch, unsigned int n, u64 type, u64 value);
/* Steps that stop counter @n. Returns the one that reads it. */
size_t pmux_plan_counter_stop(struct pmux_batch *batch, unsigned int n);
void pmux_test_pmu_width(struct pmux_check *check);
void pmux_test_pmu_increment(struct pmux_check *check);
void pmux_test_pmu_overflow(struct pmux_check *check);
void pmux_test_pmu_levels(struct pmux_check *check);
void pmux_test_pmu_interrupt(struct pmux_check *check);
void pmux_test_pmu_events(struct pmux_check *check);

#endif
