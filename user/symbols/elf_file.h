/* SPDX-License-Identifier: GPL-2.0-only */
/* One ELF file, mapped into memory. */
#ifndef PMUX_SYMBOLS_ELF_FILE_H
#define PMUX_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "symbols/symtab.h"
#include "util/bytes.h"

struct pmux_elf {
	Elf *elf;
	GElf_Ehdr header;
	struct stat status;
	char *path;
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

bool pmux_elf_has_build_id(const struct pmux_elf *file, const u8 *id, size_t size);
/* A new string. */
char *pmux_build_id_format(const u8 *id, size_t size);

/* The section of this name if it has contents, or NULL. */
Elf_Scn *pmux_elf_section(Elf *elf, const char *name);
/* Its contents, which are empty if there is none. */
struct pmux_bytes pmux_elf_section_bytes(Elf *elf, const char *name);
/* The file's bytes at a link-time address, or NULL. Cuts @size at the section's end. */
const u8 *pmux_elf_bytes(Elf *elf, u64 address, u64 *size);

#endif
