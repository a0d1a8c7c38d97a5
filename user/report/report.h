/* SPDX-License-Identifier: GPL-2.0-only */
/* pmux report and pmux mem report: choose the mode, build the histograms and print them. */
#ifndef PMUX_REPORT_REPORT_H
#define PMUX_REPORT_REPORT_H

#include "hist/calltree.h"
#include "hist/hist.h"
#include "output/table.h"
#include "profile/recording.h"

#define PMUX_DEFAULT_ROWS 50

struct pmux_report_options {
	struct pmux_sort sort;		/* with no key: what suits the recording */
	enum pmux_format format;
	size_t rows;			/* for each event; 0 is all */
	double row_limit, call_limit;	/* the least percent of its event that each needs */
	unsigned int ops;		/* a memory report: a bit for each enum pmux_op to keep */
	bool physical;			/* add the physical address to the default keys */
	bool branches, no_branches;
	bool no_totals, by_total;
	bool callers, callees;
	bool tree;			/* text only */
	enum pmux_calltree_order tree_order;
	bool annotate, disassemble;	/* go on to the hottest functions' lines */
	bool header;			/* begin with where and how it was recorded */
	bool brief;			/* print only the warnings about quality */
	bool is_round;			/* of top, so there is no file to look at again */
};

int pmux_report(struct pmux_recording *recording, const struct pmux_report_options *options,
		FILE *out);

#endif
