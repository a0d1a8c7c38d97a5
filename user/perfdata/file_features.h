/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsing the feature sections of perf.data, which describe the machine and the events. */
#ifndef PMUX_PERFDATA_FILE_FEATURES_H
#define PMUX_PERFDATA_FILE_FEATURES_H

#include "perfdata/file.h"

void pmux_perf_file_read_feature(struct pmux_perf_file *file, u64 feature, struct pmux_bytes bytes);
void pmux_perf_file_read_build_id(struct pmux_perf_file *file,
				  const struct pmux_perf_record *record);

#endif
