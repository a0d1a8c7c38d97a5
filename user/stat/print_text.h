/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts and metrics for people. */
#ifndef PMUX_STAT_PRINT_TEXT_H
#define PMUX_STAT_PRINT_TEXT_H

#include "stat/print.h"

void pmux_stat_print_text(const struct pmux_stat_printer *printer,
			  const struct pmux_result *result);

/* A metric's value, or why it has none, and then how far it can be trusted. */
void pmux_metric_cell(struct pmux_table *table, const struct pmux_metric_value *value,
		      unsigned int decimals);
void pmux_spread_cell(struct pmux_table *table, double percent);
void pmux_trust_cell(struct pmux_table *table, enum pmux_count_status status, double share);

#endif
