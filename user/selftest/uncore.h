/* SPDX-License-Identifier: GPL-2.0-only */
/* Self-tests of the CPU's DSU, or of all the DMC-620s, whichever the check's unit is. */
#ifndef PMUX_SELFTEST_UNCORE_H
#define PMUX_SELFTEST_UNCORE_H

#include "selftest/check.h"

void pmux_test_uncore_width(struct pmux_check *check);
void pmux_test_uncore_overflow(struct pmux_check *check);
void pmux_test_uncore_interrupt(struct pmux_check *check);
void pmux_test_uncore_traffic(struct pmux_check *check);

#endif
