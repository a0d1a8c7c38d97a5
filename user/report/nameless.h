/* SPDX-License-Identifier: GPL-2.0-only */
/* The stripped files in which a report has met functions that have no name. */
#ifndef PMUX_REPORT_NAMELESS_H
#define PMUX_REPORT_NAMELESS_H

#include "profile/intern.h"

struct pmux_nameless {
	struct pmux_dso *dso;
	size_t nameless, named;		/* functions */
};

/* A new array, with the file that has the most such functions first. Call it after a pass. */
struct pmux_nameless *pmux_nameless_files(const struct pmux_intern *intern, size_t *count);

#endif
