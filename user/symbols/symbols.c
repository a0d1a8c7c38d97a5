// SPDX-License-Identifier: GPL-2.0-only
/* The set of a recording's dsos. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/dso.h"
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
	default:
		return pmux_strdup(!*path || !strcmp(path, "//anon") ? "[anon]" : basename(path));
	}
}

static struct pmux_dso *new_dso(const struct pmux_dso *key)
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

/* There is one kernel, however many mappings speak of it. */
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
	dso = new_dso(&key);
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
	symbols->kernel = new_dso(&kernel);
	return symbols;
}

void pmux_symbols_free(struct pmux_symbols *symbols)
{
	if (!symbols)
		return;
	tdestroy(symbols->dsos, pmux_dso_free);
	tdestroy(symbols->source_files, pmux_source_file_free);
	pmux_dso_free(symbols->kernel);
	for (size_t i = 0; i < symbols->nr_embedded; i++) {
		free(symbols->embedded[i].name);
		free(symbols->embedded[i].contents.data);
	}
	free(symbols->embedded);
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
