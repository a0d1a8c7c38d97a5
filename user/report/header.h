/* SPDX-License-Identifier: GPL-2.0-only */
/* Where and how a recording was made: what --header shows. */
#ifndef PMUX_REPORT_HEADER_H
#define PMUX_REPORT_HEADER_H

#include "output/json.h"
#include "perfdata/file.h"

/* Lines that begin with '#', as perf's do. */
void pmux_header_print(const struct pmux_perf_file *file, FILE *out);
json_t *pmux_header_json(const struct pmux_perf_file *file);

#endif
