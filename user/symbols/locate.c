// SPDX-License-Identifier: GPL-2.0-only
/* Finding the very file that was recorded, and its debug file. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/build_id_cache.h"
#include "symbols/carried.h"
#include "symbols/debuginfod.h"
#include "symbols/dso.h"
#include "symbols/embed.h"
#include "symbols/locate.h"
#include "util/alloc.h"
#include "util/message.h"

#define MAX_MISSING_WARNINGS 5

/* Paths are tried in turn until one holds the file with this identity. */
struct search {
	const u8 *build_id;
	size_t build_id_size;
	const GElf_Word *crc;
	u64 inode;
	s64 not_after;
	u64 larger_than;

	struct pmux_elf *found;
	char *changed;		/* the first path that held another file */
	int error;		/* a better reason than ENOENT for finding none */
};

static GElf_Word crc_of(Elf *elf)
{
	size_t size = 0;
	const u8 *bytes = (const u8 *)elf_rawfile(elf, &size);
	u32 crc = UINT32_MAX;

	for (size_t i = 0; i < size; i++) {
		crc ^= bytes[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

static bool is_sought(const struct search *search, const struct pmux_elf *file)
{
	if (search->build_id_size)
		return pmux_elf_has_build_id(file, search->build_id, search->build_id_size);
	if (search->crc)
		return crc_of(file->elf) == *search->crc;
	return (!search->inode || search->inode == file->status.st_ino) &&
	       (!search->not_after || file->status.st_mtime <= search->not_after);
}

/* Takes @path, which may be NULL. */
static void try_path(struct search *search, char *path)
{
	struct pmux_elf *file = path && !search->found ? pmux_elf_open(path) : NULL;

	if (file && is_sought(search, file)) {
		if ((u64)file->status.st_size > search->larger_than)
			search->found = file;
		else
			pmux_elf_close(file);
	} else if (file) {
		search->changed = search->changed ?: pmux_strdup(path);
		pmux_elf_close(file);
	} else if (path && errno != ENOENT) {
		search->error = search->error ?: errno;
	}
	free(path);
}

/* Add @name, which is @length long, to the path in @resolved, whose first @root bytes stay. */
static void step_into(struct pmux_buffer *resolved, size_t root, const char *name, size_t length)
{
	if (length == 2 && !strncmp(name, "..", 2)) {
		const char *slash = memrchr(resolved->data + root, '/', resolved->length - root);

		resolved->length = slash ? (size_t)(slash - resolved->data) : root;
	} else if (length > 1 || (length && *name != '.')) {
		pmux_buffer_putc(resolved, '/');
		pmux_buffer_add(resolved, name, length);
	}
	resolved->data[resolved->length] = '\0';
}

/*
 * A new path to where @path leads if @root is the root directory. A copied tree has absolute
 * links, which the kernel would follow to this machine's files.
 */
static char *resolve_under(const char *root, const char *path)
{
	char *pending = pmux_strdup(path), *rest = pending, target[PATH_MAX];
	struct pmux_buffer resolved = {};
	unsigned int links = 0;

	pmux_buffer_puts(&resolved, root);
	do {
		size_t length = strcspn(rest, "/"), parent = resolved.length;
		ssize_t size;

		step_into(&resolved, strlen(root), rest, length);
		rest += length + (rest[length] == '/');
		size = resolved.length > parent ? readlink(resolved.data, target, PATH_MAX) : 0;
		if (size <= 0)
			continue;
		resolved.length = *target == '/' ? strlen(root) : parent;
		rest = ++links > MAXSYMLINKS ? pmux_strdup("/") :
		       pmux_format("%.*s/%s", (int)size, target, rest);
		free(pending);
		pending = rest;
	} while (*rest);
	free(pending);
	return resolved.data;
}

/* Try @path under --symfs; or else as it is, and in the container that may still be running. */
static void try_roots(struct search *search, const struct pmux_dso *dso, char *path)
{
	const char *symfs = dso->symbols->options.symfs;
	bool checked = search->build_id_size || search->crc || search->inode;
	int error;

	if (symfs) {
		try_path(search, resolve_under(symfs, path));
		/* The user may have linked to a file elsewhere. */
		if (checked)
			try_path(search, pmux_format("%s/%s", symfs, path + (*path == '/')));
	} else {
		try_path(search, pmux_strdup(path));
		error = search->error;
		if (checked && dso->mapped.pid)
			try_path(search, pmux_format("/proc/%u/root%s", dso->mapped.pid, path));
		search->error = error;
	}
	free(path);
}

static void try_debug_directory(struct search *search, const struct pmux_dso *dso)
{
	if (search->build_id_size)
		try_roots(search, dso, pmux_build_id_path(PMUX_DEBUG_DIR, search->build_id,
							  search->build_id_size, ".debug"));
}

/* A wrong file in the cache is no news: perf's entries change with their originals. */
static void try_cache(struct search *search, const struct pmux_dso *dso, const char *leaf)
{
	struct search cache = *search;

	if (search->found)
		return;
	/* A copy does not have the stamp of its original, but is filed under it. */
	if (pmux_build_id_is_stamp(cache.build_id, cache.build_id_size))
		cache = (struct search){};
	cache.changed = NULL;
	try_path(&cache, pmux_build_id_cache_find(&dso->mapped, leaf));
	search->found = cache.found;
	free(cache.changed);
}

/* The last resort. */
static void try_servers(struct search *search, const struct pmux_dso *dso,
			char *(*fetch)(const u8 *build_id, size_t size))
{
	if (!search->found && !dso->symbols->options.offline)
		try_path(search, fetch(search->build_id, search->build_id_size));
}

static bool has_real_build_id(const struct pmux_mapped_file *mapped)
{
	return mapped->build_id_size &&
	       !pmux_build_id_is_stamp(mapped->build_id, mapped->build_id_size);
}

static void warn_not_found(struct pmux_dso *dso, const struct search *search)
{
	const char *hint = "Give --symfs DIR, a directory that holds the recorded machine's files.";
	unsigned int missing;

	if (search->changed) {
		pmux_dso_warn(dso, "%s has changed since the recording (%s), so its %s\n  %s",
			      search->changed,
			      has_real_build_id(&dso->mapped) ? "another build id" :
			      "no build id; another inode, or modified later",
			      "samples get no names", hint);
		return;
	}
	missing = __atomic_fetch_add(&dso->symbols->missing, 1, __ATOMIC_RELAXED);
	if (missing < MAX_MISSING_WARNINGS && dso->symbols->options.symfs)
		pmux_dso_warn(dso, "no names for %s under %s: %s", dso->mapped.path,
			      dso->symbols->options.symfs, strerror(search->error ?: ENOENT));
	else if (missing < MAX_MISSING_WARNINGS)
		pmux_dso_warn(dso, "no names for %s: %s%s%s", dso->mapped.path,
			      strerror(search->error ?: ENOENT), missing ? "" : "\n  ",
			      missing ? "" : hint);
	else if (missing == MAX_MISSING_WARNINGS)
		pmux_dso_warn(dso, "more files are missing; '--sort dso' lists them all");
}

static bool is_embedded(struct pmux_dso *dso)
{
	char *name = pmux_embed_name(&dso->mapped);
	bool attached = pmux_symbols_embedded(dso->symbols, name);

	free(name);
	return attached;
}

/* Without the recording's own copy, this machine's will do only if the build id says so. */
static struct pmux_elf *locate_vdso(struct pmux_dso *dso, struct search *search)
{
	struct pmux_buffer *image = pmux_symbols_embedded(dso->symbols, PMUX_EMBEDDED_VDSO);
	struct pmux_elf *file = NULL;
	size_t size;
	void *ours;

	if (image) {
		file = pmux_elf_of_image(image->data, image->length);
	} else if (search->build_id_size) {
		ours = pmux_vdso_copy(&size);
		file = ours ? pmux_elf_of_image(ours, size) : NULL;
		if (file)
			file->image = ours;
		else
			free(ours);
	}
	if (file && (!search->build_id_size || is_sought(search, file)))
		return file;
	pmux_elf_close(file);
	try_cache(search, dso, "vdso");
	return search->found;
}

static void search_for_file(struct pmux_dso *dso, struct search *search)
{
	const char *symfs = dso->symbols->options.symfs;
	const char *path = dso->mapped.path;
	const char *deleted = strstr(path, " (deleted)") ?: path + strlen(path);

	/* Under --symfs the files are copies, which the user vouches for. */
	if (!symfs) {
		search->inode = dso->mapped.inode;
		search->not_after = search->inode ? dso->symbols->options.recorded_at : 0;
	} else if (!has_real_build_id(&dso->mapped)) {
		search->build_id_size = 0;
	}
	/* Only a build id can tell if a file that an archive lacks is the one that is here. */
	if (!symfs && !search->build_id_size && pmux_symbols_is_archive(dso->symbols))
		return;
	if (*path == '/')
		try_roots(search, dso, pmux_strndup(path, deleted - path));
	if (symfs)
		try_path(search, pmux_format("%s/%s", symfs,
					     dso->kind == PMUX_DSO_KERNEL ? "vmlinux" :
					     basename(path)));
	try_cache(search, dso, PMUX_CACHED_FILE);
}

struct pmux_elf *pmux_locate_file(struct pmux_dso *dso)
{
	struct search search = {
		.build_id = dso->mapped.build_id,
		.build_id_size = dso->mapped.build_id_size,
		.found = pmux_carried_elf(dso, PMUX_CARRIED_FILE),
	};

	if (search.found)
		return search.found;
	if (dso->kind == PMUX_DSO_VDSO) {
		search.found = locate_vdso(dso, &search);
	} else if (pmux_stamp_is_of_lost_file(search.build_id, search.build_id_size)) {
		pmux_dso_warn(dso, "%s was replaced during the recording, so the samples of its earlier version get no names",
			      dso->mapped.path);
	} else if (dso->kind == PMUX_DSO_FILE) {
		search_for_file(dso, &search);
		try_servers(&search, dso, pmux_debuginfod_file);
		if (!search.found && !is_embedded(dso))
			warn_not_found(dso, &search);
	} else if (search.build_id_size) {
		/* The debug files of a kernel and its modules are whole, with their code. */
		try_debug_directory(&search, dso);
		search_for_file(dso, &search);
		try_servers(&search, dso, pmux_debuginfod_debug_file);
	}
	free(search.changed);
	return search.found;
}

/* A new path to @name, taken from the directory of @path. */
static char *beside(const char *prefix, const char *path, const char *directory, const char *name)
{
	return pmux_format("%s%.*s%s%s", prefix, (int)(basename(path) - path), path, directory,
			   name);
}

struct pmux_elf *pmux_locate_debug_file(struct pmux_dso *dso)
{
	const struct pmux_elf *file = dso->file;
	GElf_Word crc;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &crc);
	struct search search = {
		.build_id = file->build_id,
		.build_id_size = file->build_id_size,
		.crc = link ? &crc : NULL,
		.found = pmux_carried_elf(dso, PMUX_CARRIED_DEBUG_FILE),
	};

	try_debug_directory(&search, dso);
	if (link) {
		/* A link may give the file's own name, and mean one in another directory. */
		if (strcmp(link, basename(file->path)) != 0)
			try_path(&search, beside("", file->path, "", link));
		try_path(&search, beside("", file->path, ".debug/", link));
		/* The file may have come from the cache, or from a container. */
		if (strcmp(link, basename(dso->mapped.path)) != 0)
			try_roots(&search, dso, beside("", dso->mapped.path, "", link));
		try_roots(&search, dso, beside("", dso->mapped.path, ".debug/", link));
		try_roots(&search, dso, beside(PMUX_DEBUG_DIR, dso->mapped.path, "", link));
	}
	try_cache(&search, dso, PMUX_CACHED_DEBUG_FILE);
	/* The program may have been stripped since it was kept. */
	search.larger_than = file->status.st_size;
	if (search.build_id_size && dso->kind == PMUX_DSO_FILE)
		try_cache(&search, dso, PMUX_CACHED_FILE);
	search.larger_than = 0;
	if (!pmux_elf_section(file->elf, ".debug_info"))
		try_servers(&search, dso, pmux_debuginfod_debug_file);
	if (!search.found && search.changed)
		pmux_dso_warn(dso, "%s belongs to another build of %s, and is not used",
			      search.changed, dso->name);
	free(search.changed);
	return search.found;
}

struct pmux_elf *pmux_locate_debug_file_of(const struct pmux_mapped_file *mapped,
					   struct pmux_elf *file)
{
	struct pmux_symbols symbols = { .options = { .quiet = true, .offline = true } };
	struct pmux_dso dso = {
		.symbols = &symbols, .kind = PMUX_DSO_FILE, .mapped = *mapped, .file = file,
	};

	return pmux_elf_section(file->elf, ".debug_info") ? NULL : pmux_locate_debug_file(&dso);
}

struct pmux_elf *pmux_locate_shared_debug_file(struct pmux_dso *dso,
					       const struct pmux_elf *user)
{
	const char *link;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dso->dwarf, &link, &id);
	struct search search = {};

	if (size <= 0)
		return NULL;
	search.build_id = id;
	search.build_id_size = size;
	search.found = pmux_carried_elf(dso, PMUX_CARRIED_SHARED_DEBUG_FILE);
	if (*link == '/')
		try_roots(&search, dso, pmux_strdup(link));
	else
		try_path(&search, beside("", user->path, "", link));
	try_debug_directory(&search, dso);
	try_servers(&search, dso, pmux_debuginfod_debug_file);
	free(search.changed);
	return search.found;
}
