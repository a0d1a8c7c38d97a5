/* SPDX-License-Identifier: GPL-2.0-only */
/* Recordings that "record -z" compressed with zstd. */
#ifndef PMUX_PERFDATA_DECOMPRESS_H
#define PMUX_PERFDATA_DECOMPRESS_H

#include "perfdata/file.h"

bool pmux_perf_file_is_compressed(const struct pmux_perf_file *file);
/* Make @file->content have the same records, unpacked. */
int pmux_perf_file_decompress(struct pmux_perf_file *file);

#endif
