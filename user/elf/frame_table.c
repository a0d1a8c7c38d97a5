// SPDX-License-Identifier: GPL-2.0-only
/* libdw splits the section into entries, but keeps to itself the addresses in them. */
#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>

#include "elf/frame_table.h"
#include "util/alloc.h"

#define FORMAT_MASK		0x0f
/* .eh_frame_hdr starts with a version and three encodings. The first is of .eh_frame's address. */
#define HEADER_BYTES		4
#define HEADER_ENCODING_AT	1

static u64 take_encoded(const struct pmux_frame_table *table, struct pmux_bytes *bytes, u8 encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return pmux_take_number(bytes, table->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8);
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

u64 pmux_frame_table_take_address(const struct pmux_frame_table *table, struct pmux_bytes *bytes,
				  u8 encoding)
{
	u64 place = table->address + (bytes->data - (const u8 *)table->data->d_buf);
	u64 value = take_encoded(table, bytes, encoding);
	u8 base = encoding & ~FORMAT_MASK;

	if (!value || !base)
		return value;
	return base == DW_EH_PE_pcrel ? place + value : 0;
}

/* How a CIE's functions give their addresses. Each letter of its augmentation may have data. */
static u8 encoding_of(const struct pmux_frame_table *table, const Dwarf_CIE *cie)
{
	struct pmux_bytes data = { cie->augmentation_data, cie->augmentation_data_size, false };

	for (const char *letter = cie->augmentation; *letter && data.size; letter++) {
		u8 encoding = strchr("LPR", *letter) ? pmux_take_number(&data, 1) : 0;

		if (*letter == 'R')
			return encoding;
		if (*letter == 'P')
			take_encoded(table, &data, encoding);
	}
	return DW_EH_PE_absptr;
}

static int read_at(const struct pmux_frame_table *table, Dwarf_Off at, Dwarf_Off *next,
		   Dwarf_CFI_Entry *found)
{
	*next = at;
	return dwarf_next_cfi(table->ident, table->data, table->is_eh_frame, at, next, found);
}

static bool read_cie(const struct pmux_frame_table *table, Dwarf_Off at,
		     struct pmux_frame_entry *entry)
{
	Dwarf_CFI_Entry found;
	const Dwarf_CIE *cie = &found.cie;
	Dwarf_Off next;

	if (at >= table->data->d_size || read_at(table, at, &next, &found) ||
	    !dwarf_cfi_cie_p(&found) || cie->initial_instructions > cie->initial_instructions_end)
		return false;
	entry->cie = *cie;
	entry->encoding = encoding_of(table, cie);
	entry->common_instructions = (struct pmux_bytes){
		.data = cie->initial_instructions,
		.size = cie->initial_instructions_end - cie->initial_instructions,
	};
	return true;
}

/* @entry already has the CIE of @fde. */
static bool read_fde(const struct pmux_frame_table *table, const Dwarf_FDE *fde,
		     struct pmux_frame_entry *entry)
{
	struct pmux_bytes fields = { .data = fde->start, .size = fde->end - fde->start };

	if (fde->start > fde->end)
		return false;
	entry->start = pmux_frame_table_take_address(table, &fields, entry->encoding);
	entry->size = take_encoded(table, &fields, entry->encoding);
	pmux_take(&fields, *entry->cie.augmentation == 'z' ? pmux_take_leb128(&fields, false) :
							     entry->cie.fde_augmentation_data_size, 1);
	entry->instructions = fields;
	/* The entry of a function that the linker dropped has no address. */
	return !fields.overrun && entry->start && entry->size;
}

static int compare_starts(const void *left, const void *right)
{
	const struct pmux_frame_function *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void list_functions(struct pmux_frame_table *table)
{
	struct pmux_frame_entry entry = {};
	Dwarf_Off cie = 0;		/* the one that @entry has, once it has an augmentation */

	if (!table->data || !table->data->d_buf)
		return;
	for (Dwarf_Off at = 0, next; at < table->data->d_size; at = next) {
		Dwarf_CFI_Entry found;
		int status = read_at(table, at, &next, &found);

		if (status > 0 || next <= at)
			break;
		if (status || dwarf_cfi_cie_p(&found))
			continue;
		if ((!entry.cie.augmentation || found.fde.CIE_pointer != cie) &&
		    !read_cie(table, found.fde.CIE_pointer, &entry))
			continue;
		cie = found.fde.CIE_pointer;
		if (read_fde(table, &found.fde, &entry))
			*pmux_array_push(table->functions, table->nr_functions) =
				(struct pmux_frame_function){ entry.start, entry.size, at };
	}
	if (table->functions)
		qsort(table->functions, table->nr_functions, sizeof(*table->functions),
		      compare_starts);
}

static struct pmux_frame_table table_in(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;

	return (struct pmux_frame_table){
		.ident = (const u8 *)elf_getident(elf, NULL),
		.data = elf_getdata(section, NULL),
		.address = gelf_getshdr(section, &header) ? header.sh_addr : 0,
	};
}

/* The bytes from @address to the end of its segment, or NULL. */
static Elf_Data *loaded_from(Elf *elf, u64 address)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		u64 skip = address - header.p_vaddr;

		if (header.p_type == PT_LOAD && skip < header.p_filesz)
			return elf_getdata_rawchunk(elf, (s64)(header.p_offset + skip),
						    header.p_filesz - skip, ELF_T_BYTE);
	}
	return NULL;
}

/* In a file with no section headers, a segment holds .eh_frame_hdr, which leads to the table. */
static void follow_segment(Elf *elf, const GElf_Phdr *segment, struct pmux_frame_table *table)
{
	struct pmux_frame_table header = {
		.ident = table->ident,
		.data = elf_getdata_rawchunk(elf, (s64)segment->p_offset, segment->p_filesz,
					     ELF_T_BYTE),
		.address = segment->p_vaddr,
	};
	struct pmux_bytes bytes;
	u8 encoding;

	if (!header.data || header.data->d_size < HEADER_BYTES)
		return;
	bytes = (struct pmux_bytes){ .data = header.data->d_buf, .size = header.data->d_size };
	encoding = pmux_take(&bytes, HEADER_BYTES, 1).data[HEADER_ENCODING_AT];
	table->address = pmux_frame_table_take_address(&header, &bytes, encoding);
	table->data = loaded_from(elf, table->address);
}

struct pmux_frame_table pmux_eh_frame_read(Elf *elf)
{
	struct pmux_frame_table table = table_in(elf, pmux_elf_section(elf, ".eh_frame"));
	GElf_Phdr segment;

	table.is_eh_frame = true;
	for (int i = 0; !table.data && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			follow_segment(elf, &segment, &table);
	list_functions(&table);
	return table;
}

struct pmux_frame_table pmux_debug_frame_read(Elf *elf)
{
	Elf_Scn *section = pmux_elf_section(elf, ".debug_frame");
	struct pmux_frame_table table;

	/* Each refuses a section that is not compressed in its own way. */
	elf_compress(section, 0, 0);
	elf_compress_gnu(section, 0, 0);
	table = table_in(elf, section);
	list_functions(&table);
	return table;
}

bool pmux_frame_table_find(const struct pmux_frame_table *table, u64 address,
			   struct pmux_frame_entry *entry)
{
	size_t low = 0, high = table->nr_functions;
	Dwarf_CFI_Entry found;
	Dwarf_Off next;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && !read_at(table, table->functions[low - 1].fde, &next, &found) &&
	       read_cie(table, found.fde.CIE_pointer, entry) && read_fde(table, &found.fde, entry) &&
	       address - entry->start < entry->size;
}

void pmux_frame_table_name_functions(const struct pmux_frame_table *table, const char *prefix,
				     struct pmux_symtab *symbols)
{
	size_t size = strlen(prefix) + sizeof("+0x") + 2 * sizeof(u64);

	pmux_array_for_each(function, table->functions, table->nr_functions)
		pmux_symtab_add(symbols, function->start, function->size, "")->nameless = true;
	pmux_symtab_sort(symbols);
	symbols->text = pmux_calloc(symbols->count, size);
	for (size_t i = 0; i < symbols->count; i++) {
		char *name = symbols->text + i * size;

		snprintf(name, size, "%s+0x%" PRIx64, prefix, symbols->symbols[i].start);
		symbols->symbols[i].raw_name = name;
	}
}
