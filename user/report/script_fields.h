/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample as a JSON object or a CSV row. These and the CSV header share one list of fields. */
#ifndef PMUX_REPORT_SCRIPT_FIELDS_H
#define PMUX_REPORT_SCRIPT_FIELDS_H

#include "report/script.h"

/* Each of these adds one line to @out. */
void pmux_script_json(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample);
void pmux_script_csv(struct pmux_buffer *out, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample);
void pmux_script_csv_header(struct pmux_buffer *out, struct pmux_resolver *resolver);

#endif
