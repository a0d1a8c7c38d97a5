/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's samples by source line and by instruction. */
#ifndef PMUX_REPORT_ANNOTATE_H
#define PMUX_REPORT_ANNOTATE_H

#include "output/table.h"
#include "profile/name_list.h"

#define PMUX_ANNOTATE_FUNCTIONS 5

struct pmux_recording;

struct pmux_annotate_options {
	struct pmux_name_list names;	/* empty: the hottest. Each gets its closest match */
	size_t functions;		/* at most, for each event; 0 for the default */
	bool disassemble;		/* instructions as well as lines */
	bool full;			/* in text, the unsampled parts of a long function too */
	enum pmux_format format;
};

int pmux_annotate(struct pmux_recording *recording, const struct pmux_annotate_options *options,
		  FILE *out);
/* The array that "annotate --json" calls "functions". */
json_t *pmux_annotate_json(struct pmux_recording *recording,
			   const struct pmux_annotate_options *options);

#endif
