// SPDX-License-Identifier: GPL-2.0-only
#include "elf/go_symbols.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
/* Since Go 1.26, the start of the code is only in this word of .go.module. */
#define MODULE_TEXT_WORD	22

/* Offsets are from the header's own start. */
struct go_header {
	u32 magic;
	u8 padding[2];
	u8 instruction_size;
	u8 pointer_size;
	u64 nr_functions;
	u64 nr_files;
	u64 text;
	u64 names_offset;
	u64 other_offsets[3];
	u64 functions_offset;
};

static struct pmux_bytes from(struct pmux_bytes bytes, u64 offset)
{
	pmux_take(&bytes, offset, 1);
	return bytes;
}

static u64 text_start(Elf *elf, const struct go_header *header)
{
	struct pmux_bytes word = from(pmux_elf_section_bytes(elf, ".go.module"),
				      MODULE_TEXT_WORD * sizeof(u64));

	return header->text ?: pmux_take_u64(&word);
}

/* A function's record begins with its start, once more, and the offset of its name. */
static const char *name_of(struct pmux_bytes record, struct pmux_bytes names)
{
	pmux_take_u32(&record);
	names = from(names, pmux_take_u32(&record));
	if (record.overrun || !memchr(names.data, '\0', names.size))
		return NULL;
	return (const char *)names.data;
}

/* The index has each function's start and the offset of its record, and then the last one's end. */
void pmux_go_add_functions(Elf *elf, struct pmux_symtab *table)
{
	struct pmux_bytes all = pmux_elf_section_bytes(elf, ".gopclntab"), index;
	struct go_header header;
	u32 start;
	u64 text;

	if (!all.size)
		all = pmux_elf_section_bytes(elf, ".data.rel.ro.gopclntab");
	index = all;
	pmux_take_copy(&index, &header, sizeof(header));
	text = text_start(elf, &header);
	if ((header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) ||
	    header.pointer_size != sizeof(u64) || !text)
		return;
	index = from(all, header.functions_offset);
	start = pmux_take_u32(&index);
	for (u64 i = 0; i < header.nr_functions && !index.overrun; i++) {
		u64 record = header.functions_offset + pmux_take_u32(&index);
		const char *name = name_of(from(all, record), from(all, header.names_offset));
		u32 end = pmux_take_u32(&index);

		if (name && *name && end > start)
			pmux_symtab_add(table, text + start, end - start, name);
		start = end;
	}
}
