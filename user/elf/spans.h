/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A JIT frees code, puts other code there and appends to its map, so the lines of a map
 * overlap. Each address then belongs to the last line that covers it:
 *
 *	line 1	   aaaaaaaa
 *	line 2	               bbb
 *	line 3	        ccccccccccccc
 *	spans	   aaaaaccccccccccccc
 */
#ifndef PMUX_ELF_SPANS_H
#define PMUX_ELF_SPANS_H

#include "elf/symtab.h"

/* Do any symbols of @table, which is sorted, overlap? */
bool pmux_spans_are_needed(const struct pmux_symtab *table);
/* @table is sorted, and its names point into its text. It gets no spans if it needs none. */
void pmux_spans_build(struct pmux_symtab *table);
const struct pmux_symbol *pmux_spans_symbol(const struct pmux_symtab *table, u64 address);
/* Does the table have more than one name for @address? */
bool pmux_spans_disputed(const struct pmux_symtab *table, u64 address);

#endif
