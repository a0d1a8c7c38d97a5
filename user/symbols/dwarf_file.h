/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening a DSO's DWARF, and saying what is in the way when some of it cannot be read. */
#ifndef PMUX_SYMBOLS_DWARF_FILE_H
#define PMUX_SYMBOLS_DWARF_FILE_H

#include "symbols/dso.h"

void pmux_dwarf_load(struct pmux_dso *dso);
void pmux_dwarf_free(struct pmux_dso *dso);

/* For these, hold the lock. Only a DSO's first fault gets a warning. */
void pmux_dwarf_note_unreadable(struct pmux_dso *dso, const char *error);
/* The DIE above a unit's functions and variables. With split DWARF, that is in another file. */
Dwarf_Die pmux_dwarf_unit_tree(struct pmux_dso *dso, Dwarf_Die *unit);
/* .debug_line, from where a unit's program starts. */
struct pmux_bytes pmux_dwarf_lines(struct pmux_dso *dso, Dwarf_Die *unit);

#endif
