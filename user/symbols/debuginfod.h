/* SPDX-License-Identifier: GPL-2.0-only */
/* Files from the servers that DEBUGINFOD_URLS names. Without that, nothing is asked of anyone. */
#ifndef PMUX_SYMBOLS_DEBUGINFOD_H
#define PMUX_SYMBOLS_DEBUGINFOD_H

#include "util/base.h"

/*
 * Each gives a new path to the file in elfutils' own cache, or NULL. The first failure other than
 * a server's lack of the file gets a warning. For any thread.
 */
char *pmux_debuginfod_file(const u8 *build_id, size_t size);
char *pmux_debuginfod_debug_file(const u8 *build_id, size_t size);
char *pmux_debuginfod_source(const u8 *build_id, size_t size, const char *path);

#endif
