/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The unwind table in .eh_frame or .debug_frame. Each function has a frame description entry
 * (FDE), which refers to a common information entry (CIE) that many share.
 */
#ifndef PMUX_ELF_FRAME_TABLE_H
#define PMUX_ELF_FRAME_TABLE_H

#include <elfutils/libdw.h>

#include "elf/elf_file.h"

struct pmux_frame_function {
	u64 start;
	u64 size;
	Dwarf_Off fde;
};

struct pmux_frame_table {
	const u8 *ident;			/* the start of the file's header */
	Elf_Data *data;
	u64 address;				/* of @data */
	bool is_eh_frame;
	struct pmux_frame_function *functions;	/* by their start; the owner frees them */
	size_t nr_functions;
};

/* What the table says of one function. */
struct pmux_frame_entry {
	u64 start;
	u64 size;
	Dwarf_CIE cie;
	u8 encoding;				/* of addresses: DW_EH_PE_* */
	struct pmux_bytes common_instructions;	/* the CIE's, which run first */
	struct pmux_bytes instructions;
};

/* The table is empty if @elf has none. It points into @elf. */
struct pmux_frame_table pmux_eh_frame_read(Elf *elf);
struct pmux_frame_table pmux_debug_frame_read(Elf *elf);

bool pmux_frame_table_find(const struct pmux_frame_table *table, u64 address,
			   struct pmux_frame_entry *entry);
/* Take an address from @bytes, which are part of @table. It is 0 if there is none. */
u64 pmux_frame_table_take_address(const struct pmux_frame_table *table, struct pmux_bytes *bytes,
				  u8 encoding);
/* Fill @symbols with one for each function, named "@prefix+0xADDRESS". */
void pmux_frame_table_name_functions(const struct pmux_frame_table *table, const char *prefix,
				     struct pmux_symtab *symbols);

#endif
