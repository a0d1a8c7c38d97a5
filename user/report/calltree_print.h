/* SPDX-License-Identifier: GPL-2.0-only */
/* A call tree as text, for "report -g". */
#ifndef PMUX_REPORT_CALLTREE_PRINT_H
#define PMUX_REPORT_CALLTREE_PRINT_H

#include "report/report.h"

/* The part of @tree that is of @event, down to options->call_limit. */
void pmux_calltree_print(const struct pmux_calltree *tree, const struct pmux_perf_event *event,
			 const struct pmux_report_options *options, FILE *out);

#endif
