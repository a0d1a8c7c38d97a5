/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a report that a recording with counting windows adds. */
#ifndef PMUX_REPORT_REPORT_METRICS_H
#define PMUX_REPORT_REPORT_METRICS_H

#include "hist/hist.h"
#include "metrics/figures.h"
#include "report/report.h"

struct pmux_report_metrics {
	const struct pmux_hists *hists;
	struct pmux_recorded_metrics recorded;
	struct pmux_window_sums sums;	/* by the rows of the first event */
};

/* NULL if the recording has no metrics, or these rows can have none. */
struct pmux_report_metrics *pmux_report_metrics_new(struct pmux_recording *recording,
						    const struct pmux_hists *hists);
void pmux_report_metrics_free(struct pmux_report_metrics *metrics);

/* For CSV and JSON: add columns to @table, which has a row for each of @event's. */
void pmux_report_metrics_widen(const struct pmux_report_metrics *metrics,
			       const struct pmux_hist *event, struct pmux_table *table);
/* What the metrics are, and what became of the windows. */
json_t *pmux_report_metrics_json(const struct pmux_report_metrics *metrics);
/* For text: tables of the first event's rows, and then the account of the windows. */
void pmux_report_metrics_print(const struct pmux_report_metrics *metrics,
			       const struct pmux_report_options *options,
			       struct pmux_resolver *resolver, FILE *out);

#endif
