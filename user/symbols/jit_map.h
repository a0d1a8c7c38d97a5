/* SPDX-License-Identifier: GPL-2.0-only */
/* perf-PID.map, which names the code in a process's anonymous memory. It has no times. */
#ifndef PMUX_SYMBOLS_JIT_MAP_H
#define PMUX_SYMBOLS_JIT_MAP_H

#include "elf/symtab.h"

/* The lines of the map of @dso, which is such memory. It is empty if there is no map. */
const struct pmux_symtab *pmux_jit_map(struct pmux_dso *dso);
/* As pmux_dso_function(). Warns, once, if there is no map or its answer is in doubt. */
const struct pmux_symbol *pmux_jit_map_function(struct pmux_dso *dso, u64 address);
/* Before any lookup: the process has a jitdump, so there is nothing to warn of. */
void pmux_jit_map_is_optional(struct pmux_dso *dso);
void pmux_jit_map_load(struct pmux_dso *dso);

#endif
