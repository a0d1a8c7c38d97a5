/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a report from a board needs, with nothing in it that identifies the machine. */
#ifndef PMUX_DIAGNOSE_BOARD_REPORT_H
#define PMUX_DIAGNOSE_BOARD_REPORT_H

#include "output/json.h"
#include "util/cpus.h"

/*
 * For @cpus, or if that is NULL for the first CPU of each type of core. It never fails: what it
 * could not get is listed, with the reason, in "not_gathered". It risks no trap to firmware.
 */
json_t *pmux_board_report(const struct pmux_cpus *cpus);

#endif
