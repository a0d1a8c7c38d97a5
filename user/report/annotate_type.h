/* SPDX-License-Identifier: GPL-2.0-only */
/* A struct's layout by cache line, with the samples of each member. */
#ifndef PMUX_REPORT_ANNOTATE_TYPE_H
#define PMUX_REPORT_ANNOTATE_TYPE_H

#include "hist/type_hist.h"
#include "output/table.h"

struct pmux_annotate_type_options {
	char **names;			/* none: the hottest. Each gets its closest matches */
	size_t nr_names;
	size_t types;			/* at most, for each event; 0 for the default */
	enum pmux_format format;
};

int pmux_annotate_types(struct pmux_recording *recording,
			const struct pmux_annotate_type_options *options, FILE *out);
/* A row for each member and hole. For people (@readable), one more begins each cache line. */
void pmux_type_members_table(const struct pmux_type_hist *hist, bool readable,
			     struct pmux_table *table);

#endif
