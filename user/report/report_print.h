/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's histograms and the recording's quality, as text, CSV or JSON. */
#ifndef PMUX_REPORT_REPORT_PRINT_H
#define PMUX_REPORT_REPORT_PRINT_H

#include "report/report.h"

void pmux_report_print(struct pmux_recording *recording, const struct pmux_report_options *options,
		       const struct pmux_hists *hists, FILE *out);

#endif
