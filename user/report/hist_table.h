/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranked rows as tables. Start from zeroed ones. */
#ifndef PMUX_REPORT_HIST_TABLE_H
#define PMUX_REPORT_HIST_TABLE_H

#include "hist/hist.h"

/* Every event of a ranking gets the same keys, so that they can share a CSV header. */
void pmux_rank_table(const struct pmux_ranking *ranking, const struct pmux_event_rows *event,
		     struct pmux_resolver *resolver, struct pmux_table *table);
/* A row's callers or callees, each with its share of the row's total. */
void pmux_rank_calls_table(const struct pmux_ranking *ranking, const struct pmux_row *row,
			   int direction, struct pmux_resolver *resolver, struct pmux_table *table);

#endif
