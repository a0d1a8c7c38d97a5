/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is a directory, as from "perf record --threads" or "--kcore". Its file "data"
 * is a perf.data. Any files "data.0", "data.1" and so on hold more records, with no header.
 */
#ifndef PMUX_PERFDATA_FOLDER_H
#define PMUX_PERFDATA_FOLDER_H

#include "perfdata/stored.h"

/* Open the files, as the parts of @stored. After a failure, close @stored. */
int pmux_folder_open(struct pmux_stored *stored, const char *path);
/* Whether @path is one of the files that have no header. */
bool pmux_is_folder_part(const char *path);

#endif
