/* SPDX-License-Identifier: GPL-2.0-only */
/* How far a recording can be trusted. Decoding finds damage, so call these after a pass. */
#ifndef PMUX_REPORT_QUALITY_H
#define PMUX_REPORT_QUALITY_H

#include "output/table.h"

struct pmux_recording;

/* Fill a zeroed table, for people: a name and a value a row. */
void pmux_quality_table(const struct pmux_recording *recording, struct pmux_table *table);
/* That table, under a heading. */
void pmux_quality_print(const struct pmux_recording *recording, FILE *out);
json_t *pmux_quality_json(const struct pmux_recording *recording);
/* Only the warnings, on standard error: for output that has no room for the table. */
void pmux_quality_warn(const struct pmux_recording *recording);
/* The same, where there are several recordings: each warning begins with this one's name. */
void pmux_quality_warn_by_name(const struct pmux_recording *recording);

#endif
