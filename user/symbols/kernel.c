// SPDX-License-Identifier: GPL-2.0-only
/* The kernel and its modules: names come from kallsyms, lines and code from their files. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "elf/elf_symbols.h"
#include "symbols/build_id_cache.h"
#include "symbols/carried.h"
#include "symbols/dso.h"
#include "symbols/embed.h"
#include "symbols/kernel.h"
#include "symbols/locate.h"
#include "util/alloc.h"
#include "util/message.h"

static struct pmux_elf *open_given_vmlinux(struct pmux_dso *kernel, const char *path)
{
	const struct pmux_mapped_file *mapped = &kernel->mapped;
	struct pmux_elf *file = pmux_elf_open(path);

	if (!file) {
		pmux_dso_warn(kernel, "cannot use --vmlinux %s: %s", path, strerror(errno));
		return NULL;
	}
	if (!mapped->build_id_size ||
	    pmux_elf_has_build_id(file, mapped->build_id, mapped->build_id_size))
		return file;
	pmux_dso_warn(kernel, "%s is not the recorded kernel (another build id), and is not used",
		      path);
	pmux_elf_close(file);
	return NULL;
}

/* Where the reference symbol was during the recording, or 0. */
static u64 recorded_reference(struct pmux_dso *kernel)
{
	const struct pmux_buffer *attached;
	u64 address;
	char *text;

	attached = pmux_symbols_embedded(kernel->symbols, PMUX_EMBEDDED_KALLSYMS);
	if (kernel->mapped.pgoff || !attached)
		return kernel->mapped.pgoff;
	text = pmux_strndup(attached->data, attached->length);
	address = pmux_kallsyms_address(text, kernel->reference ?: "_text");
	free(text);
	return address;
}

void pmux_kernel_load_file(struct pmux_dso *kernel)
{
	const char *given = kernel->symbols->options.vmlinux;
	u64 linked, recorded;

	kernel->file = given ? open_given_vmlinux(kernel, given) : pmux_locate_file(kernel);
	if (!kernel->file)
		return;
	linked = pmux_elf_symbol_address(kernel->file->elf, kernel->reference ?: "_text");
	recorded = recorded_reference(kernel);
	if (linked && recorded) {
		kernel->kernel_shift = recorded - linked;
		return;
	}
	pmux_dso_warn(kernel, "%s is not used: %s", kernel->file->path,
		      linked ? "the recording does not say where the kernel was" :
		      "it has no symbols");
	pmux_elf_close(kernel->file);
	kernel->file = NULL;
}

/* KASLR shifts the kernel by one offset, but each module by its own, which is unknown. */
static void move_symbols(struct pmux_symtab *table, u64 shift)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->count; i++) {
		if (table->symbols[i].module)
			continue;
		table->symbols[kept] = table->symbols[i];
		table->symbols[kept++].start += shift;
	}
	table->count = kept;
}

/* A kallsyms that is of the same kernel, though maybe of another boot. Takes @text. */
static bool parse_later_kallsyms(struct pmux_dso *kernel, char *text)
{
	u64 then = kernel->mapped.pgoff, now;

	if (!text)
		return false;
	now = kernel->reference ? pmux_kallsyms_address(text, kernel->reference) : 0;
	pmux_symtab_parse_kallsyms(&kernel->functions, text);
	if (now && then && now != then)
		move_symbols(&kernel->functions, then - now);
	kernel->module_names_doubtful = true;
	if (!kernel->functions.count)
		pmux_symtab_free(&kernel->functions);
	return kernel->functions.count;
}

/* Takes @path. An archive carries the first of these that has addresses. */
static bool load_later_kallsyms(struct pmux_dso *kernel, char *path)
{
	char *text = path ? pmux_read_regular(path, NULL) : NULL;
	bool loaded = text && parse_later_kallsyms(kernel, pmux_strdup(text));

	if (loaded)
		pmux_carry_data(kernel->symbols, PMUX_CARRIED_TEXT, PMUX_EMBEDDED_KALLSYMS, text,
				strlen(text), 0);
	free(text);
	free(path);
	return loaded;
}

/* perf gives no build ids with -z, or to a pipe. */
static bool is_running(const struct pmux_dso *kernel)
{
	u8 id[PMUX_BUILD_ID_MAX] = {};

	if (!kernel->mapped.build_id_size)
		return kernel->symbols->options.is_of_this_boot && !kernel->symbols->options.symfs;
	return pmux_build_id_of_kernel(id) &&
	       !memcmp(id, kernel->mapped.build_id, kernel->mapped.build_id_size);
}

static bool load_vmlinux_symbols(struct pmux_dso *kernel)
{
	pmux_dso_load(kernel, PMUX_PART_FILE);
	if (!kernel->file)
		return false;
	pmux_elf_read_symbols(kernel->file->elf, NULL, false, &kernel->functions);
	pmux_elf_read_symbols(kernel->file->elf, NULL, true, &kernel->variables);
	move_symbols(&kernel->functions, kernel->kernel_shift);
	move_symbols(&kernel->variables, kernel->kernel_shift);
	return true;
}

void pmux_kernel_load_symbols(struct pmux_dso *kernel)
{
	const char *given = kernel->symbols->options.kallsyms;
	const struct pmux_buffer *attached;
	bool running;

	if (given) {
		errno = 0;
		if (!load_later_kallsyms(kernel, pmux_strdup(given)))
			pmux_dso_warn(kernel, "cannot use --kallsyms %s: %s", given,
				      errno ? strerror(errno) :
				      "it has no addresses; copy /proc/kallsyms as root");
		return;
	}
	if (parse_later_kallsyms(kernel, pmux_carried_data(kernel->symbols, PMUX_CARRIED_TEXT,
							   PMUX_EMBEDDED_KALLSYMS, NULL, NULL)))
		return;
	attached = pmux_symbols_embedded(kernel->symbols, PMUX_EMBEDDED_KALLSYMS);
	if (attached) {
		pmux_symtab_parse_kallsyms(&kernel->functions,
					   pmux_strndup(attached->data, attached->length));
		return;
	}
	running = is_running(kernel);
	if ((running && load_later_kallsyms(kernel, pmux_strdup("/proc/kallsyms"))) ||
	    load_later_kallsyms(kernel, pmux_build_id_cache_find(&kernel->mapped, "kallsyms")) ||
	    load_vmlinux_symbols(kernel))
		return;
	pmux_dso_warn(kernel, "no names for the kernel: %s\n"
		      "  Give --kallsyms FILE or --vmlinux FILE from the recorded machine.",
		      running ? "/proc/kallsyms hides its addresses from this user" :
		      "the recording has none, and may not be of the kernel that runs here");
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

void pmux_module_find_own_symbols(struct pmux_dso *module)
{
	void **late = &module->symbols->late_modules;
	char *name = pmux_embed_name(&module->mapped);

	module->own_symbols = pmux_symbols_embedded(module->symbols, name);
	if (module->own_symbols && !tfind(module->name, late, compare_names))
		tsearch(pmux_strdup(module->name), late, compare_names);
	free(name);
}

const struct pmux_symbol *pmux_kernel_symbol(struct pmux_dso *dso, u64 address,
					     bool variable)
{
	struct pmux_dso *kernel = dso->symbols->kernel;
	const struct pmux_symbol *symbol;

	if (dso->own_symbols) {
		pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
		return variable ? NULL : pmux_symtab_find(&dso->functions, address);
	}
	pmux_dso_load(kernel, PMUX_PART_FUNCTIONS);
	if (variable && kernel->variables.count)
		return pmux_symtab_find(&kernel->variables, address);
	symbol = pmux_symtab_find(&kernel->functions, address);
	if (!symbol || symbol->variable != variable)
		return NULL;
	/* Another module may have taken the place of the recorded one. */
	if (kernel->module_names_doubtful && dso != kernel && dso->name[0] == '[' &&
	    strcmp(symbol->module ?: "", dso->name) != 0)
		return NULL;
	/* The code of a module that came in mid-run is in its own mapping, once it is there. */
	if (symbol->module && !variable &&
	    tfind(symbol->module, &dso->symbols->late_modules, compare_names))
		return NULL;
	return symbol;
}

static int find_no_debug_file(Dwfl_Module *module, void **context, const char *name,
			      Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
			      char **found)
{
	return -1;
}

/* A module's file is not linked: libdwfl gives its sections addresses, and relocates its DWARF. */
void pmux_module_load_file(struct pmux_dso *module)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_debug_file,
		.section_address = dwfl_offline_section_address,
	};
	int copy;

	module->file = pmux_locate_file(module);
	if (!module->file)
		return;
	module->relocator = dwfl_begin(&callbacks);
	/* libdwfl maps what it is given, so it gets a copy that cannot change. */
	copy = memfd_create("module", MFD_CLOEXEC);
	if (copy >= 0 && !pmux_elf_write(module->file, copy))
		module->module = dwfl_report_offline(module->relocator, module->name,
						     module->file->path, copy);
	if (copy >= 0 && !module->module)
		close(copy);
	dwfl_report_end(module->relocator, NULL, NULL);
}

/* The kernel lays a module out in its own way, so go by the function's name. */
bool pmux_module_file_address(struct pmux_dso *module, u64 offset, u64 *address)
{
	const struct pmux_symbol *symbol = pmux_kernel_symbol(module, offset, false);
	int count = dwfl_module_getsymtab(module->module);
	int matches = 0;

	for (int i = 0; symbol && i < count; i++) {
		const char *name;
		GElf_Addr start;
		GElf_Sym entry;

		name = dwfl_module_getsym_info(module->module, i, &entry, &start, NULL, NULL, NULL);
		if (name && !strcmp(name, symbol->raw_name)) {
			*address = start + offset - symbol->start;
			matches++;
		}
	}
	return matches == 1;
}
