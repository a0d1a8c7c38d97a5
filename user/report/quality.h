/* SPDX-License-Identifier: GPL-2.0-only */
/* How far a recording can be trusted. Damage is found by decoding, so ask after a walk. */
#ifndef PMUX_REPORT_QUALITY_H
#define PMUX_REPORT_QUALITY_H

#include "output/table.h"

struct pmux_recording;

/* Fill a zeroed table, for people: a name and a value a row. */
void pmux_quality_table(const struct pmux_recording *recording, struct pmux_table *table);
/* That table, under a heading. */
void pmux_quality_print(const struct pmux_recording *recording, FILE *out);
json_t *pmux_quality_json(const struct pmux_recording *recording);
/* Only what is amiss, on standard error: for output that has no room for the statement. */
void pmux_quality_warn(const struct pmux_recording *recording);

#endif
