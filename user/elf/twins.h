/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Twins are symbols of one file that would have the same name: static functions of different
 * source files, a class's several destructors, or the instances of a generic Rust function.
 * Each gets a label: "init [net.c]", "Queue::~Queue() [deleting]", or else "init [#2]".
 */
#ifndef PMUX_ELF_TWINS_H
#define PMUX_ELF_TWINS_H

#include "elf/symtab.h"

/* Link the symbols of a finished table that may be twins. This demangles nothing. */
void pmux_twins_link(struct pmux_symtab *table);
/* Give @symbol and all that are linked to it their names. For one thread at a time. */
void pmux_twins_name(struct pmux_symbol *symbol, bool demangle);

#endif
