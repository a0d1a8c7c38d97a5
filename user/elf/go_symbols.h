/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of functions that Go's runtime needs, and that stripping therefore leaves in place. */
#ifndef PMUX_ELF_GO_SYMBOLS_H
#define PMUX_ELF_GO_SYMBOLS_H

#include "elf/elf_file.h"

/* Add the functions of a 64-bit program from Go 1.18 or later to @table, unsorted. */
void pmux_go_add_functions(struct Elf *elf, struct pmux_symtab *table);

#endif
