// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output/buffer.h"
#include "symbols/elf_file.h"
#include "util/alloc.h"

#define READ_BYTES 65536

int pmux_open_regular(const char *path, struct stat *status)
{
	if (stat(path, status))
		return -1;
	if (!S_ISREG(status->st_mode)) {
		errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

char *pmux_read_regular(const char *path, size_t *size)
{
	struct pmux_buffer text = {};
	struct stat status;
	int fd = pmux_open_regular(path, &status);
	ssize_t got;

	if (fd < 0)
		return NULL;
	do {
		got = read(fd, pmux_buffer_extend(&text, READ_BYTES), READ_BYTES);
		text.length -= READ_BYTES - MAX(got, 0);
	} while (got > 0);
	close(fd);
	if (got < 0) {
		free(text.data);
		return NULL;
	}
	if (size)
		*size = text.length;
	pmux_buffer_putc(&text, '\0');
	return text.data;
}

static struct pmux_elf *describe(Elf *elf, const char *path)
{
	struct pmux_elf *file;
	GElf_Ehdr header;
	const void *id;
	ssize_t size;

	if (!gelf_getehdr(elf, &header)) {
		elf_end(elf);
		errno = ENOEXEC;
		return NULL;
	}
	file = pmux_calloc(1, sizeof(*file));
	*file = (struct pmux_elf){ .elf = elf, .header = header, .path = pmux_strdup(path) };
	size = dwelf_elf_gnu_build_id(elf, &id);
	if (size > 0) {
		file->build_id = id;
		file->build_id_size = size;
	}
	return file;
}

struct pmux_elf *pmux_elf_open(const char *path)
{
	struct pmux_elf *file;
	struct stat status;
	int fd = pmux_open_regular(path, &status);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	/* Keep no descriptor: a system-wide recording names thousands of files. */
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	file = describe(elf, path);
	if (file)
		file->status = status;
	return file;
}

struct pmux_elf *pmux_elf_of_image(void *image, size_t size)
{
	elf_version(EV_CURRENT);
	return describe(elf_memory(image, size), "");
}

void pmux_elf_close(struct pmux_elf *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	free(file->image);
	free(file->path);
	free(file);
}

/* A recording holds 20 bytes at most, and an old one pads a shorter id with zeros. */
bool pmux_elf_has_build_id(const struct pmux_elf *file, const u8 *id, size_t size)
{
	u8 ours[PMUX_BUILD_ID_MAX] = {}, theirs[PMUX_BUILD_ID_MAX] = {};

	if (!file->build_id_size || !size)
		return false;
	memcpy(ours, file->build_id, MIN(file->build_id_size, sizeof(ours)));
	memcpy(theirs, id, MIN(size, sizeof(theirs)));
	return !memcmp(ours, theirs, sizeof(ours));
}

char *pmux_build_id_format(const u8 *id, size_t size)
{
	char *text = pmux_calloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
	return text;
}

Elf_Scn *pmux_elf_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *at = elf_nextscn(elf, NULL); at; at = elf_nextscn(elf, at))
		if (gelf_getshdr(at, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return at;
	return NULL;
}

const u8 *pmux_elf_bytes(Elf *elf, u64 address, u64 *size)
{
	for (Elf_Scn *at = elf_nextscn(elf, NULL); at; at = elf_nextscn(elf, at)) {
		GElf_Shdr header;
		Elf_Data *data;
		u64 offset;

		if (!gelf_getshdr(at, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_ALLOC) || address - header.sh_addr >= header.sh_size)
			continue;
		offset = address - header.sh_addr;
		data = elf_getdata(at, NULL);
		if (!data || !data->d_buf || offset >= data->d_size)
			continue;
		*size = MIN(*size, data->d_size - offset);
		return (const u8 *)data->d_buf + offset;
	}
	return NULL;
}
