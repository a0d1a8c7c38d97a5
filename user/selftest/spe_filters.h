/* SPDX-License-Identifier: GPL-2.0-only */
/* Self-tests of SPE's filters. */
#ifndef PMUX_SELFTEST_SPE_FILTERS_H
#define PMUX_SELFTEST_SPE_FILTERS_H

#include "selftest/check.h"

void pmux_test_spe_level_filter(struct pmux_check *check);
void pmux_test_spe_type_filter(struct pmux_check *check);
void pmux_test_spe_type_masks(struct pmux_check *check);
void pmux_test_spe_event_filter(struct pmux_check *check);
void pmux_test_spe_inverse_filter(struct pmux_check *check);
void pmux_test_spe_latency_filter(struct pmux_check *check);
void pmux_test_spe_source_filter(struct pmux_check *check);

#endif
