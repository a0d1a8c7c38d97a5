/* SPDX-License-Identifier: GPL-2.0-only */
/* The uncore's part of "pmux list" and "pmux man". */
#ifndef PMUX_UNCORE_LIST_H
#define PMUX_UNCORE_LIST_H

#include "output/table.h"
#include "uncore/event.h"

struct pmux_uncore_listing {
	/* The caller's to set. */
	char **patterns;		/* ends with NULL */
	bool each_instance;		/* else a family's events are listed once */

	struct pmux_table pmus, events;
	struct pmux_table absent;	/* Arm's units that have no PMU here, and why */
};

/* Whether one of @patterns is a part of @name, or a glob for it; or there are none. */
bool pmux_list_matches(char **patterns, const char *name);
/* Fill the three tables, which the caller frees. */
void pmux_uncore_list(struct pmux_uncore_listing *listing, const struct pmux_pmus *pmus);
/* The entry of "pmux man" for an uncore event; or NULL, once the cause is printed. */
json_t *pmux_uncore_entry_json(const struct pmux_uncore *uncore, const char *text);

#endif
