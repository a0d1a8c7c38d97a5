/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a DSO's ELF file and its separate debug files. */
#ifndef PMUX_SYMBOLS_LOCATE_H
#define PMUX_SYMBOLS_LOCATE_H

#include "symbols/dso.h"

struct pmux_elf *pmux_locate_file(struct pmux_dso *dso);
struct pmux_elf *pmux_locate_debug_file(struct pmux_dso *dso);
struct pmux_elf *pmux_locate_shared_debug_file(struct pmux_dso *dso,
					       const struct pmux_elf *user);
/* A new path to @leaf in the entry that perf's build-id cache has for @dso, or NULL. */
char *pmux_locate_in_perf_cache(const struct pmux_dso *dso, const char *leaf);

#endif
