// SPDX-License-Identifier: GPL-2.0-only
/* The set of a recording's DSOs and embedded files, and the lookup of their symbols. */
#include <errno.h>
#include <search.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "elf/twins.h"
#include "symbols/carried.h"
#include "symbols/dso.h"
#include "symbols/embed.h"
#include "symbols/jit_map.h"
#include "symbols/kernel.h"
#include "symbols/source_text.h"
#include "util/alloc.h"
#include "util/compare.h"

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool pmux_path_is_anonymous(const char *path)
{
	static const char * const prefixes[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[anon", "[heap]",
		"[stack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return !*path;
}

static enum pmux_dso_kind kind_of(const struct pmux_mapped_file *file)
{
	if (file->kernel)
		return starts_with(file->path, "[kernel.") || strstr(file->path, "vmlinux") ?
		       PMUX_DSO_KERNEL : PMUX_DSO_MODULE;
	if (!strcmp(file->path, "[vdso]"))
		return PMUX_DSO_VDSO;
	if (pmux_path_is_anonymous(file->path))
		return file->data ? PMUX_DSO_MEMORY : PMUX_DSO_JIT;
	return file->path[0] == '/' ? PMUX_DSO_FILE : PMUX_DSO_MEMORY;
}

/* As kallsyms names it: "/lib/modules/6.1/dm-mod.ko.xz" is "[dm_mod]". */
static char *module_name(const char *path)
{
	const char *base = basename(path);
	const char *end = strstr(base, ".ko");
	char *name = end ? pmux_format("[%.*s]", (int)(end - base), base) : pmux_strdup(base);

	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	return name;
}

static char *name_of(const struct pmux_dso *dso)
{
	const char *path = dso->mapped.path;

	switch (dso->kind) {
	case PMUX_DSO_KERNEL:
		return pmux_strdup(PMUX_KERNEL_PATH);
	case PMUX_DSO_MODULE:
		return module_name(path);
	case PMUX_DSO_JIT:
		return pmux_format("[JIT] pid %u", dso->mapped.pid);
	case PMUX_DSO_GENERATED:
		return pmux_strdup(path);
	default:
		return pmux_strdup(!*path || !strcmp(path, "//anon") ? "[anon]" : basename(path));
	}
}

struct pmux_dso *pmux_dso_new(const struct pmux_dso *key)
{
	struct pmux_dso *dso = pmux_calloc(1, sizeof(*dso));

	*dso = *key;
	dso->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	dso->mapped.path = pmux_strdup(key->mapped.path);
	dso->mapped.build_id_size = MIN(key->mapped.build_id_size, PMUX_BUILD_ID_MAX);
	dso->name = name_of(dso);
	return dso;
}

static int compare_dsos(const void *left, const void *right)
{
	const struct pmux_dso *first = left, *second = right;
	const struct pmux_mapped_file *a = &first->mapped, *b = &second->mapped;

	if (first->kind != second->kind)
		return pmux_compare(first->kind, second->kind);
	if (first->kind == PMUX_DSO_JIT)
		return pmux_compare(a->pid, b->pid);
	return strcmp(a->path, b->path) ?: memcmp(a->build_id, b->build_id, sizeof(a->build_id)) ?:
	       first->kind != PMUX_DSO_FILE || a->build_id_size ? 0 :
	       pmux_compare(a->inode, b->inode);
}

/* There is one kernel, however many mappings refer to it. */
static struct pmux_dso *describe_kernel(struct pmux_dso *kernel,
					const struct pmux_mapped_file *file)
{
	const char *reference = strchr(file->path, ']');

	if (file->build_id_size && !kernel->mapped.build_id_size) {
		kernel->mapped.build_id_size = MIN(file->build_id_size, PMUX_BUILD_ID_MAX);
		memcpy(kernel->mapped.build_id, file->build_id, PMUX_BUILD_ID_MAX);
	}
	if (reference && reference[1] && !kernel->reference) {
		kernel->reference = pmux_strdup(reference + 1);
		kernel->mapped.pgoff = file->pgoff ?: file->start;
	}
	return kernel;
}

struct pmux_dso *pmux_symbols_dso(struct pmux_symbols *symbols,
				  const struct pmux_mapped_file *file)
{
	struct pmux_dso key = { .symbols = symbols, .kind = kind_of(file), .mapped = *file };
	struct pmux_dso **found, *dso;

	if (key.kind == PMUX_DSO_KERNEL)
		return describe_kernel(symbols->kernel, file);
	found = tfind(&key, &symbols->dsos, compare_dsos);
	if (found)
		return *found;
	dso = pmux_dso_new(&key);
	if (dso->kind == PMUX_DSO_MODULE)
		pmux_module_find_own_symbols(dso);
	tsearch(dso, &symbols->dsos, compare_dsos);
	return dso;
}

struct pmux_symbols *pmux_symbols_new(const struct pmux_symbols_options *options)
{
	struct pmux_symbols *symbols = pmux_calloc(1, sizeof(*symbols));
	struct pmux_dso kernel = {
		.symbols = symbols,
		.kind = PMUX_DSO_KERNEL,
		.mapped = { .path = PMUX_KERNEL_PATH, .kernel = true },
	};

	symbols->options = *options;
	symbols->carrier = options->archiving ? pmux_carrier_new() : NULL;
	symbols->kernel = pmux_dso_new(&kernel);
	return symbols;
}

bool pmux_symbols_are_quiet(const struct pmux_symbols *symbols)
{
	return symbols->options.quiet;
}

void pmux_symbols_free(struct pmux_symbols *symbols)
{
	if (!symbols)
		return;
	tdestroy(symbols->dsos, pmux_dso_free);
	tdestroy(symbols->source_files, pmux_source_file_free);
	tdestroy(symbols->late_modules, free);
	pmux_dso_free(symbols->kernel);
	for (size_t i = 0; i < symbols->nr_generated; i++)
		pmux_dso_free(symbols->generated[i]);
	free(symbols->generated);
	for (size_t i = 0; i < symbols->nr_embedded; i++) {
		free(symbols->embedded[i].name);
		free(symbols->embedded[i].contents.data);
	}
	free(symbols->embedded);
	pmux_carrier_free(symbols->carrier);
	free(symbols);
}

struct pmux_buffer *pmux_symbols_embedded(struct pmux_symbols *symbols, const char *name)
{
	/* The pieces of a file follow each other, so the last is the likeliest. */
	for (size_t i = symbols->nr_embedded; i--;)
		if (!strcmp(symbols->embedded[i].name, name))
			return &symbols->embedded[i].contents;
	return NULL;
}

void pmux_symbols_attach(struct pmux_symbols *symbols, const char *name, const void *data,
			 size_t size)
{
	struct pmux_buffer *contents = pmux_symbols_embedded(symbols, name);

	if (!size)
		return;
	if (!contents) {
		struct pmux_embedded_file *embedded;

		embedded = pmux_array_push(symbols->embedded, symbols->nr_embedded);
		embedded->name = pmux_strdup(name);
		contents = &embedded->contents;
	}
	pmux_buffer_add(contents, data, size);
}

const struct pmux_mapped_file *pmux_dso_mapped_file(const struct pmux_dso *dso)
{
	return &dso->mapped;
}

/* Under --symfs the file is a copy, which the user vouches for. */
static const char *why_not_read(const char *path, u64 inode, u64 most)
{
	struct stat status;

	if (stat(path, &status))
		return strerror(errno);
	if (inode && inode != status.st_ino)
		return "it has been replaced since the recording";
	return (u64)status.st_size > most ? strerror(EFBIG) : NULL;
}

struct pmux_buffer *pmux_symbols_read_file(struct pmux_symbols *symbols,
					   const struct pmux_mapped_file *file, u64 most)
{
	const char *symfs = symbols->options.symfs;
	char *path = pmux_format("%s%s", symfs ?: "", file->path);
	struct pmux_embedded_file read = {
		.name = pmux_format("%s inode-%" PRIu64, file->path, file->inode),
	};
	struct pmux_buffer *known = pmux_symbols_embedded(symbols, read.name);
	struct pmux_buffer *contents = &read.contents;
	const char *failure = NULL;

	if (!known)
		contents->data = pmux_carried_data(symbols, PMUX_CARRIED_TEXT, read.name,
						   &contents->length, NULL);
	if (!known && !contents->data) {
		failure = why_not_read(path, symfs ? 0 : file->inode, most);
		if (!failure)
			contents->data = pmux_carried_or_read(symbols, read.name, path,
							      &contents->length);
		if (!contents->data)
			pmux_symbols_warn(symbols, "no names from %s: %s", path,
					  failure ?: strerror(errno));
	}
	free(path);
	if (!contents->data) {
		free(read.name);
		return known;
	}
	*pmux_array_push(symbols->embedded, symbols->nr_embedded) = read;
	return &symbols->embedded[symbols->nr_embedded - 1].contents;
}

const char *pmux_dso_name(const struct pmux_dso *dso)
{
	return dso->name;
}

const char *pmux_dso_path(const struct pmux_dso *dso)
{
	return dso->mapped.path;
}

bool pmux_dso_is_absolute(const struct pmux_dso *dso)
{
	return dso->kind != PMUX_DSO_FILE && dso->kind != PMUX_DSO_VDSO;
}

bool pmux_dso_is_kernel(const struct pmux_dso *dso)
{
	return dso->mapped.kernel;
}

u64 pmux_dso_bias(const struct pmux_dso *dso, const struct pmux_mapped_file *file)
{
	return pmux_dso_is_absolute(dso) && !dso->own_symbols ? 0 : file->start - file->pgoff;
}

/* An address outside all code is data, which lies at a fixed distance from the first code. */
static const struct pmux_segment *segment_of(struct pmux_dso *dso, u64 addr,
					     bool is_address)
{
	static const struct pmux_segment identity;

	if (pmux_dso_is_absolute(dso))
		return &identity;
	pmux_dso_load(dso, PMUX_PART_FILE);
	for (size_t i = 1; i < dso->nr_segments; i++) {
		const struct pmux_segment *segment = &dso->segments[i];

		if (addr - (is_address ? segment->address : segment->offset) < segment->size)
			return segment;
	}
	return dso->segments ?: &identity;
}

u64 pmux_dso_address(struct pmux_dso *dso, u64 offset)
{
	const struct pmux_segment *segment = segment_of(dso, offset, false);

	return offset - segment->offset + segment->address;
}

u64 pmux_dso_offset(struct pmux_dso *dso, u64 address)
{
	const struct pmux_segment *segment = segment_of(dso, address, true);

	return address - segment->address + segment->offset;
}

u64 pmux_dso_base(struct pmux_dso *dso)
{
	u64 base;

	if (pmux_dso_is_absolute(dso))
		return 0;
	pmux_dso_load(dso, PMUX_PART_FILE);
	pthread_mutex_lock(&dso->lock);
	base = dso->file ? pmux_elf_base(dso->file->elf) : 0;
	pthread_mutex_unlock(&dso->lock);
	return base;
}

const struct pmux_symtab *pmux_dso_functions(struct pmux_dso *dso)
{
	pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
	return &dso->functions;
}

const struct pmux_symbol *pmux_dso_function(struct pmux_dso *dso, u64 offset)
{
	const struct pmux_symbol *symbol, *nameless;
	u64 address;

	if (dso->mapped.kernel)
		return pmux_kernel_symbol(dso, offset, false);
	if (dso->kind == PMUX_DSO_JIT)
		return pmux_jit_map_function(dso, offset);
	address = pmux_dso_address(dso, offset);
	pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
	symbol = pmux_symtab_find(&dso->functions, address);
	if (symbol && !symbol->size_guessed)
		return symbol;
	if (!symbol) {
		pmux_dso_load(dso, PMUX_PART_PLT);
		symbol = pmux_symtab_find(&dso->plt, address);
		if (symbol)
			return symbol;
	}
	/* A symbol with no size does not reach into a function that starts after it. */
	pmux_dso_load(dso, PMUX_PART_NAMELESS);
	nameless = pmux_symtab_find(&dso->nameless, address);
	return nameless && (!symbol || nameless->start > symbol->start) ? nameless : symbol;
}

const struct pmux_symbol *pmux_dso_variable(struct pmux_dso *dso, u64 offset)
{
	if (dso->mapped.kernel)
		return pmux_kernel_symbol(dso, offset, true);
	pmux_dso_load(dso, PMUX_PART_VARIABLES);
	return pmux_symtab_find(&dso->variables, pmux_dso_address(dso, offset));
}

static const char *name_with_twins(struct pmux_dso *dso, struct pmux_symbol *symbol)
{
	pthread_mutex_lock(&dso->lock);
	if (!symbol->name)
		pmux_twins_name(symbol, !dso->symbols->options.no_demangle);
	pthread_mutex_unlock(&dso->lock);
	return symbol->name;
}

const char *pmux_symbol_name(const struct pmux_dso *dso, const struct pmux_symbol *symbol)
{
	char **cached = (char **)&symbol->name;
	char *name = __atomic_load_n(cached, __ATOMIC_ACQUIRE);
	const char *raw = symbol->raw_name;
	char *theirs = NULL;

	if (name)
		return name;
	if (symbol->twin)
		return name_with_twins((struct pmux_dso *)dso, (struct pmux_symbol *)symbol);
	/* Only in ELF does '@' start a version. */
	if (dso->symbols->options.no_demangle || symbol->nameless ||
	    (raw[0] != '_' && (pmux_dso_is_absolute(dso) || !strchr(raw, '@'))))
		return raw;

	name = pmux_demangle(raw);
	if (__atomic_compare_exchange_n(cached, &theirs, name, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return name;
	free(name);
	return theirs;
}
