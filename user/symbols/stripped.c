// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <glob.h>
#include <stdlib.h>

#include "symbols/dso.h"
#include "symbols/stripped.h"
#include "util/alloc.h"

#define DPKG_LISTS	"/var/lib/dpkg/info/*.list"

/* Debian and its kin. Their lists may have a file under "/usr" or not, whichever way it was run. */
static char *dpkg_package(const char *root, const char *path)
{
	char *line = pmux_format("\n/usr%s\n", strncmp(path, "/usr/", 5) ? path : path + 4);
	char *other = pmux_format("\n%s", line + strlen("\n/usr"));
	char *pattern = pmux_format("%s" DPKG_LISTS, root), *package = NULL;
	glob_t lists = {};

	glob(pattern, GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && !package; i++) {
		char *files = pmux_read_regular(lists.gl_pathv[i], NULL);
		char *name = basename(lists.gl_pathv[i]);

		if (files && (strstr(files, line) || strstr(files, other))) {
			*strrchr(name, '.') = '\0';
			*strchrnul(name, ':') = '\0';
			package = pmux_format(strcmp(name, "libc6") ? "%s-dbgsym" : "%s-dbg", name);
		}
		free(files);
	}
	globfree(&lists);
	free(pattern);
	free(other);
	free(line);
	return package;
}

/* Fedora and its kin name the package in a note, as JSON. */
static char *rpm_package(Elf *elf)
{
	static const char type[] = "\"type\":\"rpm\"", key[] = "\"name\":\"";
	struct pmux_bytes note = pmux_elf_section_bytes(elf, ".note.package");
	const char *name = memmem(note.data, note.size, key, strlen(key)), *end;

	if (!name || !memmem(note.data, note.size, type, strlen(type)))
		return NULL;
	name += strlen(key);
	end = memchr(name, '"', (const char *)note.data + note.size - name);
	return end ? pmux_format("%.*s-debuginfo", (int)(end - name), name) : NULL;
}

char *pmux_stripped_build_id(const struct pmux_dso *dso)
{
	const struct pmux_elf *file = dso->file;

	return file->build_id_size ? pmux_build_id_format(file->build_id, file->build_id_size) :
				     NULL;
}

char *pmux_stripped_advice(const struct pmux_dso *dso)
{
	char *package = rpm_package(dso->file->elf) ?:
			dpkg_package(dso->symbols->options.symfs ?: "", dso->mapped.path);
	char *id = pmux_stripped_build_id(dso), *advice;
	GElf_Word crc;
	const char *link = dwelf_elf_gnu_debuglink(dso->file->elf, &crc);

	if (dso->kind == PMUX_DSO_VDSO)
		advice = pmux_format("%s is stripped; install the kernel's debug package", dso->name);
	else if (id)
		advice = pmux_format("%s is stripped; install %s%sthe debug file with build id %s",
				     dso->name, package ?: "", package ? ", or " : "", id);
	else if (link)
		advice = pmux_format("%s is stripped; put its debug file, %s, beside it", dso->name,
				     link);
	else
		advice = pmux_format("%s is stripped, and has no build id; record a copy that is not",
				     dso->name);
	free(package);
	free(id);
	return advice;
}
