/* SPDX-License-Identifier: GPL-2.0-only */
/* Self-tests of SPE's sampling and buffer. */
#ifndef PMUX_SELFTEST_SPE_H
#define PMUX_SELFTEST_SPE_H

#include "selftest/check.h"

void pmux_test_spe_interval(struct pmux_check *check);
void pmux_test_spe_addresses(struct pmux_check *check);
void pmux_test_spe_timestamps(struct pmux_check *check);
void pmux_test_spe_buffer_full(struct pmux_check *check);
void pmux_test_spe_interrupt(struct pmux_check *check);
void pmux_test_spe_discard(struct pmux_check *check);

#endif
