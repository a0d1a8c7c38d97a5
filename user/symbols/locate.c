// SPDX-License-Identifier: GPL-2.0-only
/* Finding the very file that was recorded, and its debug file. Never over the network. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
		search->found = file;
	} else if (file) {
		search->changed = search->changed ?: pmux_strdup(path);
		pmux_elf_close(file);
	} else if (path && errno != ENOENT) {
		search->error = search->error ?: errno;
	}
	free(path);
}

/*
 * Try @path under --symfs. Where the file can be told from another, also try it
 * as it is, and in the container that the process may still be running in.
 */
static void try_roots(struct search *search, const struct pmux_dso *dso, char *path)
{
	const char *symfs = dso->symbols->options.symfs;
	bool checked = search->build_id_size || search->crc || search->inode;

	if (symfs)
		try_path(search, pmux_format("%s/%s", symfs, path + (*path == '/')));
	if (checked || !symfs)
		try_path(search, pmux_strdup(path));
	if (checked && dso->mapped.pid) {
		int error = search->error;

		try_path(search, pmux_format("/proc/%u/root%s", dso->mapped.pid, path));
		search->error = error;
	}
	free(path);
}

static char *build_id_path(const char *directory, const u8 *id, size_t size, const char *ending)
{
	char *rest = pmux_build_id_format(id + 1, size - 1);
	char *path = pmux_format("%s/.build-id/%02x/%s%s", directory, id[0], rest, ending);

	free(rest);
	return path;
}

static void try_debug_directory(struct search *search, const struct pmux_dso *dso)
{
	if (search->build_id_size)
		try_roots(search, dso, build_id_path(PMUX_DEBUG_DIR, search->build_id,
						     search->build_id_size, ".debug"));
}

char *pmux_locate_in_perf_cache(const struct pmux_dso *dso, const char *leaf)
{
	const struct pmux_mapped_file *mapped = &dso->mapped;
	const char *home = getenv("HOME");
	char *entry, *path;

	if (!home || !mapped->build_id_size)
		return NULL;
	entry = build_id_path("/.debug", mapped->build_id, mapped->build_id_size, "/");
	path = pmux_format("%s%s%s", home, entry, leaf);
	free(entry);
	return path;
}

static void warn_not_found(struct pmux_dso *dso, const struct search *search)
{
	const char *hint = "Give --symfs DIR, a directory that holds the recorded machine's files.";
	unsigned int missing;

	if (search->changed) {
		pmux_dso_warn(dso, "%s has changed since the recording (%s), so its %s\n  %s",
			      search->changed, search->build_id_size ? "another build id" :
			      "no build id; another inode, or modified later",
			      "samples get no names", hint);
		return;
	}
	missing = __atomic_fetch_add(&dso->symbols->missing, 1, __ATOMIC_RELAXED);
	if (missing < MAX_MISSING_WARNINGS)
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
	try_path(search, pmux_locate_in_perf_cache(dso, "vdso"));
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
	}
	if (*path == '/')
		try_roots(search, dso, pmux_strndup(path, deleted - path));
	if (symfs)
		try_path(search, pmux_format("%s/%s", symfs,
					     dso->kind == PMUX_DSO_KERNEL ? "vmlinux" :
					     basename(path)));
	try_path(search, pmux_locate_in_perf_cache(dso, "elf"));
}

struct pmux_elf *pmux_locate_file(struct pmux_dso *dso)
{
	struct search search = {
		.build_id = dso->mapped.build_id,
		.build_id_size = dso->mapped.build_id_size,
	};

	if (dso->kind == PMUX_DSO_VDSO) {
		search.found = locate_vdso(dso, &search);
	} else if (dso->kind == PMUX_DSO_FILE) {
		search_for_file(dso, &search);
		if (!search.found && !is_embedded(dso))
			warn_not_found(dso, &search);
	} else if (search.build_id_size) {
		/* The debug files of a kernel and its modules are whole, with their code. */
		try_debug_directory(&search, dso);
		search_for_file(dso, &search);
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
	};

	try_debug_directory(&search, dso);
	if (link) {
		/* A link may give the file's own name, and mean one in another directory. */
		if (strcmp(link, basename(file->path)) != 0)
			try_path(&search, beside("", file->path, "", link));
		try_path(&search, beside("", file->path, ".debug/", link));
		try_roots(&search, dso, beside(PMUX_DEBUG_DIR, dso->mapped.path, "", link));
	}
	try_path(&search, pmux_locate_in_perf_cache(dso, "debug"));
	if (!search.found && search.changed)
		pmux_dso_warn(dso, "%s belongs to another build of %s, and is not used",
			      search.changed, dso->name);
	free(search.changed);
	return search.found;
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
	if (*link == '/')
		try_roots(&search, dso, pmux_strdup(link));
	else
		try_path(&search, beside("", user->path, "", link));
	try_debug_directory(&search, dso);
	free(search.changed);
	return search.found;
}
