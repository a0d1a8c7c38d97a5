/* SPDX-License-Identifier: GPL-2.0-only */
/* Histogram entries as tables. Each function adds to a table that started zeroed. */
#ifndef PMUX_REPORT_HIST_TABLE_H
#define PMUX_REPORT_HIST_TABLE_H

#include "hist/hist.h"
#include "output/table.h"

/* A column for each sort key, and the cells for one row's @words. */
void pmux_sort_columns(const struct pmux_sort *sort, struct pmux_table *table);
void pmux_sort_cells(const struct pmux_sort *sort, const u64 *words,
		     struct pmux_resolver *resolver, struct pmux_table *table);

/* Every event gets the same keys, so that they can share a CSV header. */
void pmux_hist_table(const struct pmux_hists *hists, const struct pmux_hist *event,
		     struct pmux_resolver *resolver, struct pmux_table *table);
/* A row's callers or callees, each with its share of the row's total. */
void pmux_hist_calls_table(const struct pmux_hists *hists, const struct pmux_hist_entry *row,
			   int direction, struct pmux_resolver *resolver, struct pmux_table *table);

#endif
