// SPDX-License-Identifier: GPL-2.0-only
/* Looking up functions and variables in one object, and loading its parts as they are needed. */
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dso.h"
#include "symbols/elf_symbols.h"
#include "symbols/embed.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/message.h"

static void read_segments(struct pmux_dso *object)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(object->file->elf, i, &header); i++) {
		struct pmux_segment segment = { header.p_offset, header.p_filesz, header.p_vaddr };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*pmux_array_push(object->segments, object->segment_count) = segment;
	}
}

static void load_file(struct pmux_dso *object)
{
	if (object->kind == PMUX_DSO_KERNEL)
		pmux_kernel_load_file(object);
	else if (object->kind == PMUX_DSO_MODULE)
		pmux_module_load_file(object);
	else if (!pmux_dso_is_absolute(object))
		object->file = pmux_locate_file(object);
	if (object->file && !pmux_dso_is_absolute(object))
		read_segments(object);
}

static void load_debug_file(struct pmux_dso *object)
{
	object->debug_file = pmux_locate_debug_file(object);
}

struct pmux_elf *pmux_dso_file_with(struct pmux_dso *object, const char *section)
{
	pmux_dso_load(object, PMUX_PART_FILE);
	if (!object->file || pmux_elf_section(object->file->elf, section))
		return object->file;
	pmux_dso_load(object, PMUX_PART_DEBUG_FILE);
	if (object->debug_file && pmux_elf_section(object->debug_file->elf, section))
		return object->debug_file;
	return NULL;
}

/* Takes @name. */
static bool load_attached_map(struct pmux_dso *object, char *name, struct pmux_symtab *table)
{
	const struct pmux_buffer *map = pmux_symbols_attachment(object->symbols, name);

	if (map)
		pmux_symtab_parse_map(table, pmux_strndup(map->data, map->length));
	free(name);
	return map;
}

static void load_jit_map(struct pmux_dso *object)
{
	u32 pid = object->mapped.pid;
	char *path, *text;

	if (load_attached_map(object, pmux_format(PMUX_ATTACHED_JIT "%u", pid), &object->functions))
		return;
	path = pmux_format("%s/tmp/perf-%u.map", object->symbols->options.symfs ?: "", pid);
	text = pmux_read_regular(path, NULL);
	if (text)
		pmux_symtab_parse_map(&object->functions, text);
	else
		pmux_dso_warn(object, "process %u ran generated code, and no %s names it\n"
			      "  Have its runtime write one, as with node --perf-basic-prof.",
			      pid, path);
	free(path);
}

static void load_symbols(struct pmux_dso *object, bool variables, struct pmux_symtab *table)
{
	struct pmux_elf *file = pmux_dso_file_with(object, ".symtab") ?: object->file;

	if (file)
		pmux_elf_read_symbols(file->elf, variables, table);
	else if (object->kind == PMUX_DSO_FILE)
		load_attached_map(object, pmux_embed_name(&object->mapped), table);
}

static void load_functions(struct pmux_dso *object)
{
	if (object->kind == PMUX_DSO_KERNEL)
		pmux_kernel_load_symbols(object);
	else if (object->kind == PMUX_DSO_JIT)
		load_jit_map(object);
	else
		load_symbols(object, false, &object->functions);
}

static void load_plt(struct pmux_dso *object)
{
	if (object->file)
		pmux_elf_read_plt(object->file, &object->functions, &object->plt);
}

static void load_variables(struct pmux_dso *object)
{
	load_symbols(object, true, &object->variables);
}

static void load_cfi(struct pmux_dso *object)
{
	object->cfi = dwarf_getcfi_elf(object->file->elf);
}

void pmux_dso_load(struct pmux_dso *object, enum pmux_dso_part part)
{
	static void (* const loaders[])(struct pmux_dso *) = {
		[PMUX_PART_FILE] = load_file,
		[PMUX_PART_DEBUG_FILE] = load_debug_file,
		[PMUX_PART_FUNCTIONS] = load_functions,
		[PMUX_PART_PLT] = load_plt,
		[PMUX_PART_VARIABLES] = load_variables,
		[PMUX_PART_DWARF] = pmux_source_load_dwarf,
		[PMUX_PART_UNITS] = pmux_source_load_units,
		[PMUX_PART_CFI] = load_cfi,
	};

	/* Pairs with the release below: a part is whole before its bit shows. */
	if (likely(__atomic_load_n(&object->loaded, __ATOMIC_ACQUIRE) & BIT_ULL(part)))
		return;
	pthread_mutex_lock(&object->lock);
	if (!(object->loaded & BIT_ULL(part))) {
		loaders[part](object);
		__atomic_fetch_or(&object->loaded, BIT_ULL(part), __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&object->lock);
}

void pmux_dso_free(void *pointer)
{
	struct pmux_dso *object = pointer;

	pmux_hashmap_free(&object->definitions);
	pmux_source_free(object);
	dwarf_cfi_end(object->cfi);
	dwfl_end(object->relocator);
	pmux_symtab_free(&object->functions);
	pmux_symtab_free(&object->plt);
	pmux_symtab_free(&object->variables);
	pmux_elf_close(object->file);
	pmux_elf_close(object->debug_file);
	pmux_elf_close(object->shared_debug_file);
	free(object->segments);
	free(object->reference);
	free(object->name);
	free((char *)object->mapped.path);
	free(object);
}

/* A place outside all code is data, which lies at a fixed distance from the first code. */
static const struct pmux_segment *segment_of(struct pmux_dso *object, u64 place,
					     bool is_address)
{
	static const struct pmux_segment identity;

	if (pmux_dso_is_absolute(object))
		return &identity;
	pmux_dso_load(object, PMUX_PART_FILE);
	for (size_t i = 1; i < object->segment_count; i++) {
		const struct pmux_segment *segment = &object->segments[i];

		if (place - (is_address ? segment->address : segment->offset) < segment->size)
			return segment;
	}
	return object->segments ?: &identity;
}

u64 pmux_dso_address(struct pmux_dso *object, u64 offset)
{
	const struct pmux_segment *segment = segment_of(object, offset, false);

	return offset - segment->offset + segment->address;
}

u64 pmux_dso_offset(struct pmux_dso *object, u64 address)
{
	const struct pmux_segment *segment = segment_of(object, address, true);

	return address - segment->address + segment->offset;
}

bool pmux_dso_file_address(struct pmux_dso *object, u64 offset, u64 *address)
{
	pmux_dso_load(object, PMUX_PART_FILE);
	if (object->kind == PMUX_DSO_MODULE)
		return pmux_module_file_address(object, offset, address);
	*address = pmux_dso_address(object, offset) - object->kernel_shift;
	return object->file;
}

const u8 *pmux_dso_bytes(struct pmux_dso *object, u64 offset, u64 *size)
{
	const u8 *bytes = NULL;
	Dwarf_Addr bias;
	u64 address;

	pthread_mutex_lock(&object->lock);
	if (pmux_dso_file_address(object, offset, &address))
		bytes = pmux_elf_bytes(object->module ? dwfl_module_getelf(object->module, &bias) :
				       object->file->elf, address, size);
	pthread_mutex_unlock(&object->lock);
	return bytes;
}

const struct pmux_symbol *pmux_dso_function(struct pmux_dso *object, u64 offset)
{
	const struct pmux_symbol *symbol;
	u64 address;

	if (object->mapped.kernel)
		return pmux_kernel_symbol(object, offset, false);
	address = pmux_dso_address(object, offset);
	pmux_dso_load(object, PMUX_PART_FUNCTIONS);
	symbol = pmux_symtab_find(&object->functions, address);
	if (symbol)
		return symbol;
	pmux_dso_load(object, PMUX_PART_PLT);
	return pmux_symtab_find(&object->plt, address);
}

const struct pmux_symbol *pmux_dso_variable(struct pmux_dso *object, u64 offset)
{
	if (object->mapped.kernel)
		return pmux_kernel_symbol(object, offset, true);
	pmux_dso_load(object, PMUX_PART_VARIABLES);
	return pmux_symtab_find(&object->variables, pmux_dso_address(object, offset));
}

const char *pmux_symbol_name(const struct pmux_dso *object, const struct pmux_symbol *symbol)
{
	char **cached = (char **)&symbol->name;
	char *name = __atomic_load_n(cached, __ATOMIC_ACQUIRE);
	const char *raw = symbol->raw_name;
	char *theirs = NULL;

	if (name)
		return name;
	/* Only in ELF does '@' start a version. */
	if (object->symbols->options.no_demangle ||
	    (raw[0] != '_' && (pmux_dso_is_absolute(object) || !strchr(raw, '@'))))
		return raw;

	name = pmux_demangle(raw);
	if (__atomic_compare_exchange_n(cached, &theirs, name, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return name;
	free(name);
	return theirs;
}
