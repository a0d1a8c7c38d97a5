/* SPDX-License-Identifier: GPL-2.0-only */
/* One round of pmux top. */
#ifndef PMUX_REPORT_ROUND_H
#define PMUX_REPORT_ROUND_H

#include "report/report.h"

/*
 * Report on the recording that @input names: over the last round on a terminal, or else after it.
 * Without a limit in @options, the rows are as many as fit. Fails silently if nobody reads.
 */
int pmux_round_print(const struct pmux_input *input, struct pmux_report_options options);

#endif
