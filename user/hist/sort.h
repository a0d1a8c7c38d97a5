/* SPDX-License-Identifier: GPL-2.0-only */
/* A list of sort keys: parsing it, and ordering rows by it. */
#ifndef PMUX_HIST_SORT_H
#define PMUX_HIST_SORT_H

#include "hist/sort_keys.h"

#define PMUX_MAX_KEYS	16

struct pmux_sort {
	const struct pmux_key *keys[PMUX_MAX_KEYS];
	unsigned int count;
	unsigned int flags;		/* of any of the keys */
};

/* A list such as "comm,sym", into a zeroed @sort. */
int pmux_sort_parse(struct pmux_sort *sort, const char *typed);
/* The place of the key with this main name, or the number of keys. */
unsigned int pmux_sort_find(const struct pmux_sort *sort, const char *name);
/* An order that does not depend on where anything was allocated. */
int pmux_sort_compare(const struct pmux_sort *sort, const u64 *left, const u64 *right);

#endif
