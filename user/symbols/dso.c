// SPDX-License-Identifier: GPL-2.0-only
/* Loading the parts of one DSO as they are needed, and reading its file's bytes. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "elf/elf_symbols.h"
#include "elf/twins.h"
#include "symbols/carried.h"
#include "symbols/dso.h"
#include "symbols/dwarf_file.h"
#include "symbols/embed.h"
#include "symbols/generated.h"
#include "symbols/jit_map.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/message.h"

static void read_segments(struct pmux_dso *dso)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(dso->file->elf, i, &header); i++) {
		struct pmux_segment segment = { header.p_offset, header.p_filesz, header.p_vaddr };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*pmux_array_push(dso->segments, dso->nr_segments) = segment;
	}
}

static void load_file(struct pmux_dso *dso)
{
	if (dso->kind == PMUX_DSO_KERNEL)
		pmux_kernel_load_file(dso);
	else if (dso->kind == PMUX_DSO_MODULE)
		pmux_module_load_file(dso);
	else if (!pmux_dso_is_absolute(dso))
		dso->file = pmux_locate_file(dso);
	if (dso->file && !pmux_dso_is_absolute(dso))
		read_segments(dso);
}

static void load_debug_file(struct pmux_dso *dso)
{
	dso->debug_file = pmux_locate_debug_file(dso);
}

struct pmux_elf *pmux_dso_file_with(struct pmux_dso *dso, const char *section)
{
	pmux_dso_load(dso, PMUX_PART_FILE);
	if (!dso->file || pmux_elf_section(dso->file->elf, section))
		return dso->file;
	pmux_dso_load(dso, PMUX_PART_DEBUG_FILE);
	if (dso->debug_file && pmux_elf_section(dso->debug_file->elf, section))
		return dso->debug_file;
	return NULL;
}

bool pmux_dso_load_embedded_map(struct pmux_dso *dso, char *name, struct pmux_symtab *table)
{
	const struct pmux_buffer *map = pmux_symbols_embedded(dso->symbols, name);

	if (map)
		pmux_symtab_parse_map(table, pmux_strndup(map->data, map->length));
	free(name);
	return map;
}

static void load_symbols(struct pmux_dso *dso, bool variables, struct pmux_symtab *table)
{
	Elf *debug;

	/* These look for the debug file. A file that lost its DWARF may have lost some symbols. */
	pmux_dso_file_with(dso, ".symtab");
	pmux_dso_file_with(dso, ".debug_info");
	debug = dso->debug_file ? dso->debug_file->elf : NULL;
	if (!dso->file && dso->kind == PMUX_DSO_FILE)
		pmux_dso_load_embedded_map(dso, pmux_embed_name(&dso->mapped), table);
	if (dso->file && !pmux_elf_read_symbols(dso->file->elf, debug, variables, table) && !variables)
		pmux_dso_warn(dso, "the symbols in the .gnu_debugdata section of %s are damaged",
			      dso->file->path);
	pmux_twins_link(table);
}

static void load_functions(struct pmux_dso *dso)
{
	if (dso->kind == PMUX_DSO_KERNEL)
		pmux_kernel_load_symbols(dso);
	else if (dso->kind == PMUX_DSO_JIT)
		pmux_jit_map_load(dso);
	else if (dso->own_symbols)
		pmux_dso_load_embedded_map(dso, pmux_embed_name(&dso->mapped), &dso->functions);
	else
		load_symbols(dso, false, &dso->functions);
}

static void load_plt(struct pmux_dso *dso)
{
	if (dso->file)
		pmux_elf_read_plt(dso->file, &dso->functions, &dso->plt);
}

static void load_nameless(struct pmux_dso *dso)
{
	if (!dso->file || pmux_dso_is_absolute(dso))
		return;
	pmux_dso_load(dso, PMUX_PART_EH_FRAME);
	pmux_frame_table_name_functions(&dso->eh_frame, dso->name, &dso->nameless);
}

static void load_variables(struct pmux_dso *dso)
{
	load_symbols(dso, true, &dso->variables);
}

static void load_eh_frame(struct pmux_dso *dso)
{
	dso->eh_frame = pmux_eh_frame_read(dso->file->elf);
}

static void load_debug_frame(struct pmux_dso *dso)
{
	struct pmux_elf *file = pmux_dso_file_with(dso, ".debug_frame");

	if (file)
		dso->debug_frame = pmux_debug_frame_read(file->elf);
}

void pmux_dso_load(struct pmux_dso *dso, enum pmux_dso_part part)
{
	static void (* const loaders[])(struct pmux_dso *) = {
		[PMUX_PART_FILE] = load_file,
		[PMUX_PART_DEBUG_FILE] = load_debug_file,
		[PMUX_PART_FUNCTIONS] = load_functions,
		[PMUX_PART_PLT] = load_plt,
		[PMUX_PART_NAMELESS] = load_nameless,
		[PMUX_PART_VARIABLES] = load_variables,
		[PMUX_PART_DWARF] = pmux_dwarf_load,
		[PMUX_PART_UNITS] = pmux_source_load_units,
		[PMUX_PART_EH_FRAME] = load_eh_frame,
		[PMUX_PART_DEBUG_FRAME] = load_debug_frame,
	};

	/* Pairs with the release below: a part is whole before its bit shows. */
	if (likely(__atomic_load_n(&dso->loaded, __ATOMIC_ACQUIRE) & BIT_ULL(part)))
		return;
	pthread_mutex_lock(&dso->lock);
	if (!(dso->loaded & BIT_ULL(part))) {
		loaders[part](dso);
		__atomic_fetch_or(&dso->loaded, BIT_ULL(part), __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&dso->lock);
}

/* Its sections were read one by one, perhaps some of them after the change. */
static void close_file(struct pmux_dso *dso, struct pmux_elf *file)
{
	if (file && pmux_elf_has_changed(file))
		pmux_dso_warn(dso, "%s changed while it was being read, so its names and lines may be wrong; run the command again",
			      file->path);
	pmux_elf_close(file);
}

void pmux_dso_free(void *pointer)
{
	struct pmux_dso *dso = pointer;

	pmux_source_free(dso);
	tdestroy(dso->cfi_rows, free);
	free(dso->eh_frame.functions);
	free(dso->debug_frame.functions);
	pmux_dwarf_free(dso);
	dwfl_end(dso->relocator);
	pmux_symtab_free(&dso->functions);
	pmux_symtab_free(&dso->plt);
	pmux_symtab_free(&dso->nameless);
	pmux_symtab_free(&dso->variables);
	close_file(dso, dso->file);
	close_file(dso, dso->debug_file);
	close_file(dso, dso->shared_debug_file);
	if (dso->generated)
		free(dso->generated->lines);
	free(dso->generated);
	free(dso->segments);
	free(dso->reference);
	free(dso->name);
	free((char *)dso->mapped.path);
	free(dso);
}

bool pmux_dso_file_address(struct pmux_dso *dso, u64 offset, u64 *address)
{
	pmux_dso_load(dso, PMUX_PART_FILE);
	if (dso->kind == PMUX_DSO_MODULE)
		return pmux_module_file_address(dso, offset, address);
	*address = pmux_dso_address(dso, offset) - dso->kernel_shift;
	return dso->file;
}

const u8 *pmux_dso_file_bytes(struct pmux_dso *dso, u64 address, u64 *size)
{
	Dwarf_Addr bias;

	return pmux_elf_bytes(dso->module ? dwfl_module_getelf(dso->module, &bias) : dso->file->elf,
			      address, size);
}

const u8 *pmux_dso_bytes(struct pmux_dso *dso, u64 offset, u64 *size)
{
	const u8 *bytes = NULL;
	u64 address;

	if (dso->generated)
		return pmux_generated_bytes(dso->generated, offset, size);
	pthread_mutex_lock(&dso->lock);
	if (pmux_dso_file_address(dso, offset, &address))
		bytes = pmux_dso_file_bytes(dso, address, size);
	pthread_mutex_unlock(&dso->lock);
	return bytes;
}
