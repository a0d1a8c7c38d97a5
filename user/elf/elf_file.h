/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One ELF file. Each section is read when it is first used, and is not mapped: a build may
 * truncate or rewrite the file at any time, which must not change what has been checked.
 */
#ifndef PMUX_ELF_ELF_FILE_H
#define PMUX_ELF_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "elf/symtab.h"
#include "util/bytes.h"

struct pmux_elf {
	Elf *elf;
	GElf_Ehdr header;
	struct stat status;
	char *path;
	int fd;			/* or -1, if all of it is in memory */
	void *image;		/* freed with the file */
	const u8 *build_id;
	size_t build_id_size;
};

/* All of a regular file, with a NUL after it. NULL, with errno set, on failure. */
char *pmux_read_regular(const char *path, size_t *size);

/* Silent; NULL with errno set. An image must outlive its struct. */
struct pmux_elf *pmux_elf_open(const char *path);
struct pmux_elf *pmux_elf_of_image(void *image, size_t size);
void pmux_elf_close(struct pmux_elf *file);

/* Has the file been written since it was opened? */
bool pmux_elf_has_changed(const struct pmux_elf *file);
/* All of the file, in new memory. Silent; NULL with errno set, to ESTALE if it has changed. */
char *pmux_elf_copy(const struct pmux_elf *file, size_t *size);
/* Write all of the file to @fd. Silent; -ESTALE if it has changed. */
int pmux_elf_write(const struct pmux_elf *file, int fd);

/* A stamp stands in for the build id of a file that has none: its inode, size and time. */
void pmux_stamp_make(const struct stat *status, u8 stamp[PMUX_BUILD_ID_MAX]);
/* One that no file has, for a file that was gone before anyone looked. */
void pmux_stamp_of_lost_file(u8 stamp[PMUX_BUILD_ID_MAX]);
bool pmux_stamp_is_of_lost_file(const u8 *id, size_t size);
bool pmux_build_id_is_stamp(const u8 *id, size_t size);

/* @id may be a stamp. */
bool pmux_elf_has_build_id(const struct pmux_elf *file, const u8 *id, size_t size);
/* A new string. */
char *pmux_build_id_format(const u8 *id, size_t size);

/* The section of this name if it has contents, or NULL. */
Elf_Scn *pmux_elf_section(Elf *elf, const char *name);
/* Its contents, which are empty if there is none. */
struct pmux_bytes pmux_elf_section_bytes(Elf *elf, const char *name);
/* The link-time address of the first segment that is loaded. */
u64 pmux_elf_base(Elf *elf);
/* The file's bytes at a link-time address, or NULL. Cuts @size at the section's end. */
const u8 *pmux_elf_bytes(Elf *elf, u64 address, u64 *size);

#endif
