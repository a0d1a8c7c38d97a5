/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the function of --snapshot-at. It is named as in the filters of reports. */
#ifndef PMUX_CLI_SNAPSHOT_FUNCTION_H
#define PMUX_CLI_SNAPSHOT_FUNCTION_H

#include "record/options.h"

/* Fill in @opts->triggers from "FUNCTION" or "PATH:FUNCTION". Explained. */
int pmux_snapshot_function_find(struct pmux_record_opts *opts);

#endif
