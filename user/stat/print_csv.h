/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts as CSV: the rows of -x, in perf's order of fields, and the timeline. */
#ifndef PMUX_STAT_PRINT_CSV_H
#define PMUX_STAT_PRINT_CSV_H

#include "stat/print.h"

void pmux_stat_print_csv(const struct pmux_stat_printer *printer,
			 const struct pmux_result *result);
void pmux_stat_print_timeline(const struct pmux_stat_printer *printer,
			      const struct pmux_result *result);

#endif
