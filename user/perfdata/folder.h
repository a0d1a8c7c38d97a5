/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is a directory, as from "perf record --threads" or "--kcore". Its file "data"
 * is a perf.data. Any files "data.0", "data.1" and so on hold more records, with no header.
 */
#ifndef PMUX_PERFDATA_FOLDER_H
#define PMUX_PERFDATA_FOLDER_H

#include "perfdata/input_map.h"

/* Map the files side by side, as the parts of @input. After a failure, close @input. */
int pmux_folder_map(struct pmux_input_map *input, const char *path);

#endif
