/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between two runs of "pmux discover", beyond what two runs on one chip would. */
#ifndef PMUX_DISCOVER_COMPARE_H
#define PMUX_DISCOVER_COMPARE_H

#include "output/json.h"

/* {"old", "new", "changes": [{"part", "what", "old", "new"}], "not_compared": [...]} */
json_t *pmux_discover_compare(const json_t *old, const json_t *new);
void pmux_discover_comparison_print(const json_t *comparison, FILE *out);

#endif
