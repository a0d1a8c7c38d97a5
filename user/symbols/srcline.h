/* SPDX-License-Identifier: GPL-2.0-only */
/* From an address to its source line and inlined callers, by DWARF. */
#ifndef PMUX_SYMBOLS_SRCLINE_H
#define PMUX_SYMBOLS_SRCLINE_H

#include <elfutils/libdw.h>

#include "symbols/symbols.h"

/*
 * The source of @offset, innermost first: each later frame is where the one
 * before it was inlined. Fills up to @most and returns how many; 0 without debug
 * information. With @most == 1 only the file and line are found, which is faster.
 */
size_t pmux_dso_source(struct pmux_dso *dso, u64 offset,
		       struct pmux_source_frame *frames, size_t most);

/* Why pmux_dso_source() found nothing, and what to do about it; a new string. */
char *pmux_dso_why_no_source(struct pmux_dso *dso);

void pmux_source_load_units(struct pmux_dso *dso);
void pmux_source_free(struct pmux_dso *dso);
/* Each unit once, and then NULL. Hold the lock. */
Dwarf_Die *pmux_source_next_unit(struct pmux_dso *dso);
/* The function around an @address in the file, once the units are loaded. Hold the lock. */
bool pmux_source_function(struct pmux_dso *dso, u64 address, Dwarf_Die *function);
/* A string attribute of @die or of what it stands for, or NULL. */
const char *pmux_die_string(Dwarf_Die *die, unsigned int name);
/* A number attribute, or 0. */
u64 pmux_die_number(Dwarf_Die *die, unsigned int name);
/* The file in which @die is declared, or NULL. */
const char *pmux_die_file(Dwarf_Die *die);

#endif
