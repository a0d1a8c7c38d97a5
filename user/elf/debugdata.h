/* SPDX-License-Identifier: GPL-2.0-only */
/* MiniDebugInfo: a stripped file's symbols, as an ELF file packed with xz in a section. */
#ifndef PMUX_ELF_DEBUGDATA_H
#define PMUX_ELF_DEBUGDATA_H

#include "elf/elf_file.h"

#define PMUX_DEBUGDATA ".gnu_debugdata"

/* The file that is packed in @elf, or NULL. */
struct pmux_elf *pmux_debugdata_open(Elf *elf);

#endif
