// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "symbols/dwarf_file.h"
#include "symbols/locate.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/message.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSED_WITH_ZSTD	2
#define FIRST_TO_READ_ZSTD	"0.189"
#define FIRST_TO_READ_DWP	"0.191"

static __printf(2, 3) void note_fault(struct pmux_dso *dso, const char *format, ...)
{
	va_list args;

	if (dso->dwarf_fault)
		return;
	va_start(args, format);
	dso->dwarf_fault = pmux_vformat(format, args);
	va_end(args);
	pmux_dso_warn(dso, "%s", dso->dwarf_fault);
}

static struct pmux_elf *dwarf_file(struct pmux_dso *dso)
{
	return pmux_dso_file_with(dso, ".debug_info");
}

void pmux_dwarf_note_unreadable(struct pmux_dso *dso, const char *error)
{
	note_fault(dso, "elfutils %s cannot read the debug information of %s: %s",
		   dwfl_version(NULL), dso->name, error);
}

/* libdw passes over a section that it cannot decompress, and so leaves it compressed. */
static void check_compression(struct pmux_dso *dso, struct pmux_elf *file)
{
	static const char * const names[] = {
		".debug_info", ".debug_abbrev", ".debug_line", ".debug_str",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		Elf_Scn *section = pmux_elf_section(file->elf, names[i]);
		GElf_Chdr header;

		if (!gelf_getchdr(section, &header) || elf_compress(section, 0, 0) >= 0)
			continue;
		if (header.ch_type == COMPRESSED_WITH_ZSTD)
			note_fault(dso, "elfutils %s cannot read the debug information in %s, which is compressed with zstd; use elfutils %s or later, built with zstd, or run 'objcopy --decompress-debug-sections' on it",
				   dwfl_version(NULL), file->path, FIRST_TO_READ_ZSTD);
		else
			pmux_dwarf_note_unreadable(dso, elf_errmsg(-1));
	}
}

/* dwz moves what several debug files have in common, such as names, to one that they share. */
static void load_shared(struct pmux_dso *dso, struct pmux_elf *file)
{
	const char *link;
	const void *id;

	dso->shared_debug_file = pmux_locate_shared_debug_file(dso, file);
	if (dso->shared_debug_file) {
		dso->shared_dwarf = dwarf_begin_elf(dso->shared_debug_file->elf,
						    DWARF_C_READ, NULL);
		dwarf_setalt(dso->dwarf, dso->shared_dwarf);
		check_compression(dso, dso->shared_debug_file);
	} else if (dwelf_dwarf_gnu_debugaltlink(dso->dwarf, &link, &id) > 0) {
		note_fault(dso, "part of the debug information of %s is in %s, which is missing",
			   dso->name, link);
	} else if (pmux_elf_section(file->elf, ".debug_sup")) {
		note_fault(dso, "part of the debug information of %s is in a supplementary file, which pmux cannot read; run dwz without --dwarf-5",
			   dso->name);
	}
}

void pmux_dwarf_load(struct pmux_dso *dso)
{
	struct pmux_elf *file = dwarf_file(dso);
	bool is_module = dso->kind == PMUX_DSO_MODULE;
	const char *error;
	Dwarf_Addr bias;

	if (!file)
		return;
	dso->dwarf = is_module ? dwfl_module_getdwarf(dso->module, &bias) :
				 dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	error = is_module ? dwfl_errmsg(-1) : dwarf_errmsg(-1);
	if (!is_module || !dso->dwarf)
		check_compression(dso, file);
	if (!dso->dwarf)
		pmux_dwarf_note_unreadable(dso, error);
	else if (!is_module)
		load_shared(dso, file);
}

void pmux_dwarf_free(struct pmux_dso *dso)
{
	if (!dso->module)
		dwarf_end(dso->dwarf);
	dwarf_end(dso->shared_dwarf);
	free(dso->dwarf_fault);
}

/* libdw looks for a package under one name only: that of the file with the DWARF, and ".dwp". */
static void note_missing_unit(struct pmux_dso *dso, Dwarf_Die *unit)
{
	const char *name = pmux_die_string(unit, DW_AT_dwo_name) ?:
			   pmux_die_string(unit, DW_AT_GNU_dwo_name) ?: "a .dwo file";
	char *package = pmux_format("%s.dwp", dwarf_file(dso)->path);
	char *usual = pmux_format("%s.dwp", dso->mapped.path);
	const char *found = !access(package, F_OK) ? package : !access(usual, F_OK) ? usual : NULL;

	if (found && strverscmp(dwfl_version(NULL), FIRST_TO_READ_DWP) < 0)
		note_fault(dso, "no inlined functions or members for %s: elfutils %s cannot read the split DWARF in %s; use elfutils %s or later, or keep the .dwo files",
			   dso->name, dwfl_version(NULL), found, FIRST_TO_READ_DWP);
	else
		note_fault(dso, "no inlined functions or members for %s: this build's split DWARF cannot be read from %s or from %s",
			   dso->name, name, package);
	free(package);
	free(usual);
}

Dwarf_Die pmux_dwarf_unit_tree(struct pmux_dso *dso, Dwarf_Die *unit)
{
	Dwarf_Die split;
	u8 type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return *unit;
	if (split.addr)
		return split;
	note_missing_unit(dso, unit);
	return *unit;
}

struct pmux_bytes pmux_dwarf_lines(struct pmux_dso *dso, Dwarf_Die *unit)
{
	struct pmux_bytes lines = pmux_elf_section_bytes(dwarf_getelf(dso->dwarf), ".debug_line");

	pmux_take(&lines, pmux_die_number(unit, DW_AT_stmt_list), 1);
	return lines;
}
