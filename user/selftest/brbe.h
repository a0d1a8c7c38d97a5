/* SPDX-License-Identifier: GPL-2.0-only */
/* Self-tests of BRBE. */
#ifndef PMUX_SELFTEST_BRBE_H
#define PMUX_SELFTEST_BRBE_H

#include "selftest/check.h"

void pmux_test_brbe_order(struct pmux_check *check);
void pmux_test_brbe_filters(struct pmux_check *check);
void pmux_test_brbe_freeze(struct pmux_check *check);

#endif
