/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a file's functions begin and end, by the unwind tables that stripping leaves in it. */
#ifndef PMUX_ELF_EH_FRAME_H
#define PMUX_ELF_EH_FRAME_H

#include "elf/elf_file.h"

/* Fill @table with a symbol for each entry of .eh_frame, named "@prefix+0xADDRESS". */
void pmux_eh_frame_read_functions(struct Elf *elf, const char *prefix, struct pmux_symtab *table);

#endif
