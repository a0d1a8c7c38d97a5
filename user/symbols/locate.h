/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a DSO's ELF file and its separate debug files. */
#ifndef PMUX_SYMBOLS_LOCATE_H
#define PMUX_SYMBOLS_LOCATE_H

#include "symbols/dso.h"

struct pmux_elf *pmux_locate_file(struct pmux_dso *dso);
struct pmux_elf *pmux_locate_debug_file(struct pmux_dso *dso);
struct pmux_elf *pmux_locate_shared_debug_file(struct pmux_dso *dso,
					       const struct pmux_elf *user);
/* For the recorder: the debug file that @file, which is @mapped's, needs. Silent. */
struct pmux_elf *pmux_locate_debug_file_of(const struct pmux_mapped_file *mapped,
					   struct pmux_elf *file);

#endif
