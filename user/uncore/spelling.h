/* SPDX-License-Identifier: GPL-2.0-only */
/* An uncore event as it is typed: perf's PMU/TERMS/, WindowsPerf's /CLASS/EVENT, or a bare name. */
#ifndef PMUX_UNCORE_SPELLING_H
#define PMUX_UNCORE_SPELLING_H

#include "uncore/terms.h"

#define PMUX_UNCORE_HAS_NO_LEVELS "an uncore PMU counts for the whole machine, and takes no level or period"

struct pmux_spelling {
	char *pmu;		/* a name, a family or a glob; NULL for any PMU that has the event */
	char *terms;		/* less the two below, which are no business of the PMU's */
	char *name;		/* of name=, or NULL */
	char *ports;		/* of ports=, or NULL */
};

/* Silent, with the cause in @encoding->error. Free @spelling whether or not this succeeds. */
int pmux_spelling_parse(const char *text, struct pmux_spelling *spelling,
			struct pmux_encoding *encoding);
void pmux_spelling_free(struct pmux_spelling *spelling);
/* Whether it means @pmu, by its family or a pattern, or by the name of Linux's driver for it. */
bool pmux_spelling_covers(const struct pmux_spelling *spelling, const struct pmux_pmu *pmu);

#endif
