/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of a recording that has more records. What was truncated or unfinished stays so. */
#ifndef PMUX_PERFDATA_COPY_H
#define PMUX_PERFDATA_COPY_H

#include "perfdata/file.h"

/*
 * Write @file, with the records in @added after its last whole one. A directory becomes one file.
 * A failure to write shows only in ferror().
 */
int pmux_perf_file_copy(const struct pmux_perf_file *file, struct pmux_bytes added, FILE *out);

#endif
