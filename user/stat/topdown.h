/* SPDX-License-Identifier: GPL-2.0-only */
/* The top-down tree. A plan lists each node before its children. */
#ifndef PMUX_STAT_TOPDOWN_H
#define PMUX_STAT_TOPDOWN_H

#include <stdio.h>

#include "stat/metrics.h"
#include "stat/print.h"

void pmux_topdown_print(const struct pmux_stat_plan *plan, const struct pmux_scope *scope,
			FILE *out);
/* If there is a verdict, the command that finds the functions behind it. */
void pmux_topdown_print_record_line(const struct pmux_stat_printer *printer,
				    const struct pmux_result *result);

/* The node reached by taking the largest share at each level, or NULL. */
const struct pmux_metric *pmux_topdown_worst(const struct pmux_stat_plan *plan,
					     const struct pmux_value *values);

#endif
