/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts as JSON: the document of --json, and the lines of -j, which have perf's keys. */
#ifndef PMUX_STAT_PRINT_JSON_H
#define PMUX_STAT_PRINT_JSON_H

#include "stat/print.h"

void pmux_stat_print_json(const struct pmux_stat_printer *printer,
			  const struct pmux_result *result);
void pmux_stat_print_perf_json(const struct pmux_stat_printer *printer,
			       const struct pmux_result *result);
/* The "events" and "metrics" of one scope, as --json has them. */
json_t *pmux_stat_scope_json(const struct pmux_stat_printer *printer,
			     const struct pmux_result *result, const struct pmux_scope *scope);

#endif
