// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "elf/debugdata.h"
#include "elf/elf_file.h"
#include "elf/elf_symbols.h"
#include "elf/go_symbols.h"
#include "util/alloc.h"

#define VERSION_HIDDEN	0x8000

struct symbol_section {
	Elf *elf;
	Elf_Data *entries;
	Elf_Data *versions;	/* or NULL */
	const char *names;
	size_t names_size;
};

static bool open_symbols(Elf *elf, const char *name, struct symbol_section *section)
{
	Elf_Scn *symbols = pmux_elf_section(elf, name);
	GElf_Shdr header;
	Elf_Data *names;

	if (!gelf_getshdr(symbols, &header))
		return false;
	names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
	if (!names || !names->d_buf || !names->d_size ||
	    ((const char *)names->d_buf)[names->d_size - 1])
		return false;
	*section = (struct symbol_section){
		.elf = elf,
		.entries = elf_getdata(symbols, NULL),
		.names = names->d_buf,
		.names_size = names->d_size,
	};
	return true;
}

static bool is_defined(const struct symbol_section *section, const GElf_Sym *entry)
{
	return entry->st_name && entry->st_name < section->names_size &&
	       entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS;
}

/* Assembly code often has plain labels for functions. "$x" and "$d" only mark code and data. */
static bool is_code_label(const struct symbol_section *section, const GElf_Sym *entry)
{
	GElf_Shdr header;

	return !strchr("$.", section->names[entry->st_name]) &&
	       gelf_getshdr(elf_getscn(section->elf, entry->st_shndx), &header) &&
	       (header.sh_flags & SHF_EXECINSTR);
}

static bool is_wanted(const struct symbol_section *section, const GElf_Sym *entry, bool variables)
{
	if (!is_defined(section, entry))
		return false;
	switch (GELF_ST_TYPE(entry->st_info)) {
	case STT_OBJECT:
		return variables && entry->st_size;
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return !variables;
	case STT_NOTYPE:
		return !variables && is_code_label(section, entry);
	default:
		return false;
	}
}

static u64 section_end(Elf *elf, u64 address)
{
	GElf_Shdr header;

	for (Elf_Scn *at = elf_nextscn(elf, NULL); at; at = elf_nextscn(elf, at))
		if (gelf_getshdr(at, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_addr + header.sh_size;
	return address;
}

/* A symbol with no size runs to the next, unless it is a label inside a function. */
static void fix_up_sizes(Elf *elf, struct pmux_symtab *table)
{
	size_t kept = 0;
	u64 covered = 0;

	for (size_t i = 0; i < table->count; i++) {
		struct pmux_symbol symbol = table->symbols[i];
		u64 next = i + 1 < table->count ? table->symbols[i + 1].start : UINT64_MAX;

		if (!symbol.size && symbol.start >= covered) {
			u64 end = section_end(elf, symbol.start);

			symbol.size = MIN(next, end) - symbol.start;
			symbol.size_guessed = true;
		}
		if (symbol.size) {
			covered = MAX(covered, symbol.start + symbol.size);
			table->symbols[kept++] = symbol;
		}
	}
	table->count = kept;
}

static u8 weakness_of(const GElf_Sym *entry)
{
	return GELF_ST_BIND(entry->st_info) == STB_LOCAL ? 2 :
	       GELF_ST_BIND(entry->st_info) == STB_WEAK;
}

/* A library keeps a function's older versions under the same name. */
static bool is_old_version(const struct symbol_section *section, int index, const char *name)
{
	const char *version = strchr(name, '@');
	GElf_Versym number;

	if (gelf_getversym(section->versions, index, &number))
		return number & VERSION_HIDDEN;
	return version && version[1] != '@';
}

static void add_symbols(const struct symbol_section *section, bool variables,
			struct pmux_symtab *table)
{
	const char *source = NULL;
	GElf_Ehdr header;
	GElf_Sym entry;
	u64 thumb_bit;

	thumb_bit = gelf_getehdr(section->elf, &header) && header.e_machine == EM_ARM && !variables;
	for (int i = 0; gelf_getsym(section->entries, i, &entry); i++) {
		const char *name = section->names + MIN(entry.st_name, section->names_size - 1);
		struct pmux_symbol *symbol;

		/* A source file's static symbols follow its name. */
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			source = *name ? basename(name) : NULL;
		if (!is_wanted(section, &entry, variables))
			continue;
		symbol = pmux_symtab_add(table, entry.st_value & ~thumb_bit, entry.st_size, name);
		symbol->weakness = weakness_of(&entry);
		if (is_old_version(section, i, name))
			symbol->label = "compat";
		else if (GELF_ST_BIND(entry.st_info) == STB_LOCAL)
			symbol->label = source;
	}
}

/* The table takes a copy of the names, so that the rest of the unpacked file can go. */
static bool add_packed_symbols(Elf *elf, bool variables, struct pmux_symtab *table)
{
	struct pmux_elf *packed = pmux_debugdata_open(elf);
	struct symbol_section section;
	bool whole = packed && open_symbols(packed->elf, ".symtab", &section);

	if (whole) {
		table->text = pmux_calloc(section.names_size, 1);
		section.names = memcpy(table->text, section.names, section.names_size);
		add_symbols(&section, variables, table);
	}
	pmux_elf_close(packed);
	return whole;
}

bool pmux_elf_read_symbols(Elf *elf, Elf *debug, bool variables, struct pmux_symtab *table)
{
	struct symbol_section section;
	bool whole = true;

	if (open_symbols(debug, ".symtab", &section))
		add_symbols(&section, variables, table);
	if (open_symbols(elf, ".symtab", &section))
		add_symbols(&section, variables, table);
	/* Go's own table spells some names differently, so it only stands in for those two. */
	if (!table->count && !variables)
		pmux_go_add_functions(elf, table);
	if (open_symbols(elf, ".dynsym", &section)) {
		section.versions = elf_getdata(pmux_elf_section(elf, ".gnu.version"), NULL);
		add_symbols(&section, variables, table);
	}
	if (pmux_elf_section(elf, PMUX_DEBUGDATA))
		whole = add_packed_symbols(elf, variables, table);
	pmux_symtab_sort(table);
	fix_up_sizes(elf, table);
	return whole;
}

u64 pmux_elf_symbol_address(Elf *elf, const char *name)
{
	struct symbol_section section;
	GElf_Sym entry;

	if (!open_symbols(elf, ".symtab", &section))
		return 0;
	for (int i = 0; gelf_getsym(section.entries, i, &entry); i++)
		if (is_defined(&section, &entry) && !strcmp(section.names + entry.st_name, name))
			return entry.st_value;
	return 0;
}

/* Name each slot of the GOT that the relocations in @name fill. */
static void read_slots(Elf *elf, const char *name, const struct pmux_symtab *functions,
		       struct pmux_symtab *slots)
{
	Elf_Data *relocations = elf_getdata(pmux_elf_section(elf, name), NULL);
	struct symbol_section dynamic = {};
	GElf_Rela relocation;

	open_symbols(elf, ".dynsym", &dynamic);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		u64 type = GELF_R_TYPE(relocation.r_info), index = GELF_R_SYM(relocation.r_info);
		const struct pmux_symbol *resolver = NULL;
		GElf_Sym entry;

		if (type == R_AARCH64_IRELATIVE || type == R_X86_64_IRELATIVE)
			resolver = pmux_symtab_find(functions, relocation.r_addend);
		if (resolver)
			pmux_symtab_add(slots, relocation.r_offset, 1, resolver->raw_name);
		else if (index && gelf_getsym(dynamic.entries, (int)index, &entry) &&
			 entry.st_name < dynamic.names_size)
			pmux_symtab_add(slots, relocation.r_offset, 1,
					dynamic.names + entry.st_name);
	}
}

/*
 * Linkers lay out the PLT in many ways (BTI, PAC, IBT, lazy or not), so read
 * which slot each entry jumps through. These return 0 if no entry is at @code.
 */
#define ENTRY_CODE_BYTES 12

static u64 arm64_slot(const u8 *code, u64 address)
{
	u32 words[ENTRY_CODE_BYTES / 4];
	u32 adrp, ldr;
	bool landing;
	s32 pages;

	memcpy(words, code, sizeof(words));
	landing = words[0] == 0xd503245f;		/* bti c */
	adrp = words[landing];				/* adrp x16, PAGE */
	ldr = words[landing + 1];			/* ldr x17, [x16, #OFFSET] */
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = (s32)((adrp >> 5) << 13 | (adrp >> 29 & 3) << 11) >> 11;
	return ((address + (landing ? 4 : 0)) & ~0xfffULL) + (s64)pages * 4096 +
	       (u64)(ldr >> 10 & 0xfff) * 8;
}

static u64 x86_slot(const u8 *code, u64 address)
{
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;	/* endbr64 */
	s32 displacement;

	at += code[at] == 0xf2;						/* bnd */
	if (code[at] != 0xff || code[at + 1] != 0x25)			/* jmp *SLOT(%rip) */
		return 0;
	memcpy(&displacement, code + at + 2, sizeof(displacement));
	return address + at + 6 + displacement;
}

static void read_entries(const struct pmux_elf *file, const char *name,
			 const struct pmux_symtab *slots, struct pmux_symtab *table)
{
	Elf_Scn *section = pmux_elf_section(file->elf, name);
	bool arm64 = file->header.e_machine == EM_AARCH64;
	Elf_Data *data = elf_getdata(section, NULL);
	struct pmux_symbol *last = NULL;
	GElf_Shdr header;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header))
		return;
	for (size_t at = 0; at < data->d_size; at += 8) {
		u64 address = header.sh_addr + at;
		const struct pmux_symbol *slot;
		u8 code[ENTRY_CODE_BYTES] = {};

		memcpy(code, (const u8 *)data->d_buf + at, MIN(sizeof(code), data->d_size - at));
		slot = pmux_symtab_find(slots, (arm64 ? arm64_slot : x86_slot)(code, address));
		if (!slot)
			continue;
		if (last)
			last->size = address - last->start;
		last = pmux_symtab_add(table, address, data->d_size - at, slot->raw_name);
	}
}

/* Give the table names of its own that end in "@plt". */
static void name_entries(struct pmux_symtab *table)
{
	size_t size = 0;
	char *next;

	for (size_t i = 0; i < table->count; i++)
		size += strlen(table->symbols[i].raw_name) + sizeof("@plt");
	table->text = pmux_calloc(size, 1);
	next = table->text;
	for (size_t i = 0; i < table->count; i++) {
		const char *target = table->symbols[i].raw_name;

		table->symbols[i].raw_name = next;
		next = mempcpy(next, target, strcspn(target, "@"));
		next = mempcpy(next, "@plt", sizeof("@plt"));
	}
}

void pmux_elf_read_plt(const struct pmux_elf *file, const struct pmux_symtab *functions,
		       struct pmux_symtab *table)
{
	static const char * const sections[] = { ".plt", ".iplt", ".plt.sec", ".plt.got" };
	struct pmux_symtab slots = {};

	if (file->header.e_machine != EM_AARCH64 && file->header.e_machine != EM_X86_64)
		return;
	read_slots(file->elf, ".rela.plt", functions, &slots);
	if (pmux_elf_section(file->elf, ".plt.got") || pmux_elf_section(file->elf, ".iplt"))
		read_slots(file->elf, ".rela.dyn", functions, &slots);
	pmux_symtab_sort(&slots);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		read_entries(file, sections[i], &slots, table);
	pmux_symtab_free(&slots);
	name_entries(table);
	pmux_symtab_sort(table);
}
