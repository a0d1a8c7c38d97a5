/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes that have been judged, as text, CSV or JSON. */
#ifndef PMUX_DIFF_PRINT_H
#define PMUX_DIFF_PRINT_H

#include "diff/changes.h"

/* Both put the significant and the largest first. @rows is for each event; 0 is all. */
void pmux_changes_print(struct pmux_changes *changes, enum pmux_format format, size_t rows,
			FILE *out);
json_t *pmux_changes_json(struct pmux_changes *changes, size_t rows);

#endif
