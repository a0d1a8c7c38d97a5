// SPDX-License-Identifier: GPL-2.0-only
/* libdw splits the section into entries, but keeps to itself the addresses in them. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>

#include "elf/eh_frame.h"
#include "util/alloc.h"
#include "util/hashmap.h"

#define FORMAT_MASK	0x0f

static u64 take_encoded(struct pmux_bytes *bytes, u8 encoding, size_t address_size)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return pmux_take_number(bytes, address_size);
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return pmux_take_leb128(bytes, encoding & DW_EH_PE_signed);
	case DW_EH_PE_udata2:
		return pmux_take_number(bytes, 2);
	case DW_EH_PE_sdata2:
		return (s16)pmux_take_number(bytes, 2);
	case DW_EH_PE_udata4:
		return pmux_take_u32(bytes);
	case DW_EH_PE_sdata4:
		return (s32)pmux_take_u32(bytes);
	default:
		return pmux_take_u64(bytes);
	}
}

/* How a CIE's functions give their addresses. Each letter of its augmentation may have data. */
static u8 encoding_of(const Dwarf_CIE *cie, size_t address_size)
{
	struct pmux_bytes data = { cie->augmentation_data, cie->augmentation_data_size, false };

	for (const char *letter = cie->augmentation; *letter && data.size; letter++) {
		u8 encoding = strchr("LPR", *letter) ? pmux_take_number(&data, 1) : 0;

		if (*letter == 'R')
			return encoding;
		if (*letter == 'P')
			take_encoded(&data, encoding, address_size);
	}
	return DW_EH_PE_absptr;
}

/* @place is the address of @fde's own first field. */
static void add_function(struct pmux_symtab *table, const Dwarf_FDE *fde, u64 place, u8 encoding,
			 size_t address_size)
{
	struct pmux_bytes fields = { .data = fde->start, .size = fde->end - fde->start };
	u64 start = take_encoded(&fields, encoding, address_size);
	u64 size = take_encoded(&fields, encoding, address_size);
	u8 base = encoding & ~FORMAT_MASK;

	/* The entry of a function that the linker dropped has no address. */
	if (fields.overrun || !start || !size || (base && base != DW_EH_PE_pcrel))
		return;
	pmux_symtab_add(table, start + (base ? place : 0), size, "")->nameless = true;
}

static void name_functions(struct pmux_symtab *table, const char *prefix)
{
	size_t size = strlen(prefix) + sizeof("+0x") + 2 * sizeof(u64);

	table->text = pmux_calloc(table->count, size);
	for (size_t i = 0; i < table->count; i++) {
		char *name = table->text + i * size;

		snprintf(name, size, "%s+0x%" PRIx64, prefix, table->symbols[i].start);
		table->symbols[i].raw_name = name;
	}
}

void pmux_eh_frame_read_functions(Elf *elf, const char *prefix, struct pmux_symtab *table)
{
	size_t address_size = gelf_getclass(elf) == ELFCLASS32 ? 4 : 8;
	const u8 *ident = (const u8 *)elf_getident(elf, NULL);
	Elf_Scn *section = pmux_elf_section(elf, ".eh_frame");
	Elf_Data *data = elf_getdata(section, NULL);
	struct pmux_hashmap encodings;		/* by the offset of their CIE */
	Dwarf_CFI_Entry entry;
	GElf_Shdr header;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header))
		return;
	pmux_hashmap_init(&encodings, 1, 1);
	for (Dwarf_Off at = 0, next; !dwarf_next_cfi(ident, data, true, at, &next, &entry) &&
	     next > at; at = next) {
		const u64 *encoding;

		if (dwarf_cfi_cie_p(&entry)) {
			*pmux_hashmap_at(&encodings, &at) = encoding_of(&entry.cie, address_size);
			continue;
		}
		encoding = pmux_hashmap_find(&encodings, &entry.fde.CIE_pointer);
		if (encoding)
			add_function(table, &entry.fde,
				     header.sh_addr + (entry.fde.start - (const u8 *)data->d_buf),
				     *encoding, address_size);
	}
	pmux_hashmap_free(&encodings);
	pmux_symtab_sort(table);
	name_functions(table, prefix);
}
