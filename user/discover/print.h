/* SPDX-License-Identifier: GPL-2.0-only */
/* A run of "pmux discover" as text. It may come from a file, so nothing in it is relied on. */
#ifndef PMUX_DISCOVER_PRINT_H
#define PMUX_DISCOVER_PRINT_H

#include "output/json.h"

/* With @verbose, also the events that never counted, and what every verdict rests on. */
void pmux_discover_print(const json_t *run, bool verbose, FILE *out);
/* "neoverse-v3 r0p1 (MIDR 0x410fd841)", as a new string. */
char *pmux_discover_core_title(const json_t *run);
/* "64 KiB, 1 MiB and 4 MiB", as a new string. */
char *pmux_discover_cache_sizes(const json_t *run);

#endif
