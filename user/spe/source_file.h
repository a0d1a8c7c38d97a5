/* SPDX-License-Identifier: GPL-2.0-only */
/* A user's data-source tables, in JSON: one core's object, or an array of them. */
#ifndef PMUX_SPE_SOURCE_FILE_H
#define PMUX_SPE_SOURCE_FILE_H

#include "spe/sources.h"

int pmux_spe_source_file_load(const char *path, struct pmux_spe_source_file *file);
void pmux_spe_source_file_free(struct pmux_spe_source_file *file);

#endif
