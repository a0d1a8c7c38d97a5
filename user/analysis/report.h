/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranked rows and the statement of quality, as text, CSV or JSON. */
#ifndef PMUX_ANALYSIS_REPORT_H
#define PMUX_ANALYSIS_REPORT_H

#include "analysis/recording.h"
#include "output/table.h"

#define PMUX_DEFAULT_ROWS 50

struct pmux_report_options {
	const char *sort;		/* NULL: what suits the recording */
	enum pmux_format format;
	size_t rows;			/* of text; 0 is all */
	unsigned int ops;		/* a memory report: a bit for each enum pmux_op to keep */
	bool physical;			/* add the physical address to the default keys */
	bool branches;
	bool no_totals, by_total;
	bool callers, callees;
	bool brief;			/* state the quality only where something is amiss */
};

int pmux_report(struct pmux_recording *recording, const struct pmux_report_options *options,
		FILE *out);

/* Open a recording and print its @rows hottest functions: how "record" ends. */
int pmux_report_hottest(const struct pmux_input *input, size_t rows, FILE *out);

#endif
