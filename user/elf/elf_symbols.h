/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading an ELF file's symbol tables and its PLT. */
#ifndef PMUX_ELF_ELF_SYMBOLS_H
#define PMUX_ELF_ELF_SYMBOLS_H

#include "elf/elf_file.h"

/*
 * Fill @table with the functions or variables of .symtab, .dynsym and .gnu_debugdata, and of
 * the debug file, which may be NULL. False if .gnu_debugdata is damaged.
 */
bool pmux_elf_read_symbols(struct Elf *elf, struct Elf *debug, bool variables,
			   struct pmux_symtab *table);
/* The value of a symbol in .symtab, or 0. */
u64 pmux_elf_symbol_address(struct Elf *elf, const char *name);
/* Fill @table with the PLT's entries, named as their targets. @functions names the IFUNCs. */
void pmux_elf_read_plt(const struct pmux_elf *file, const struct pmux_symtab *functions,
		       struct pmux_symtab *table);

#endif
