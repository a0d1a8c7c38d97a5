/* SPDX-License-Identifier: GPL-2.0-only */
/* Every sample of a recording, in the order of time. */
#ifndef PMUX_REPORT_SCRIPT_H
#define PMUX_REPORT_SCRIPT_H

#include "output/table.h"
#include "profile/recording.h"
#include "profile/resolve.h"

/* The parts of a sample's text. */
enum {
	PMUX_FIELD_COMM		= 1 << 0,
	PMUX_FIELD_PID		= 1 << 1,
	PMUX_FIELD_TID		= 1 << 2,
	PMUX_FIELD_CPU		= 1 << 3,
	PMUX_FIELD_TIME		= 1 << 4,
	PMUX_FIELD_PERIOD	= 1 << 5,
	PMUX_FIELD_EVENT	= 1 << 6,
	PMUX_FIELD_IP		= 1 << 7,
	PMUX_FIELD_SYM		= 1 << 8,
	PMUX_FIELD_SYMOFF	= 1 << 9,
	PMUX_FIELD_DSO		= 1 << 10,
	PMUX_FIELD_SRCLINE	= 1 << 11,
	PMUX_FIELD_OP		= 1 << 12,
	PMUX_FIELD_ADDR		= 1 << 13,
	PMUX_FIELD_PHYS_ADDR	= 1 << 14,
	PMUX_FIELD_WEIGHT	= 1 << 15,
	PMUX_FIELD_DATA_SRC	= 1 << 16,
	PMUX_FIELD_COUNTS	= 1 << 17,
	PMUX_FIELD_BRANCHES	= 1 << 18,
	PMUX_FIELD_BRSTACK	= 1 << 19,
	PMUX_FIELD_BRSTACKSYM	= 1 << 20,
	PMUX_FIELD_INCIDENTS	= 1 << 21,
};

#define PMUX_DEFAULT_FIELDS								\
	(~(u32)(PMUX_FIELD_PID | PMUX_FIELD_SRCLINE | PMUX_FIELD_BRSTACK | PMUX_FIELD_BRSTACKSYM))

struct pmux_script_options {
	enum pmux_format format;
	u32 fields;			/* of text: PMUX_FIELD_* */
	bool no_chains;			/* in text */
	bool incidents;			/* in JSON too: losses, throttling and exits */
};

/* A failure to write shows in ferror(), and its cause in errno. */
void pmux_script(struct pmux_recording *recording, const struct pmux_script_options *options,
		 FILE *out);
/* Every SPE packet. */
int pmux_script_dump(struct pmux_recording *recording, FILE *out);

#endif
