// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "elf/elf_file.h"
#include "util/alloc.h"
#include "util/file.h"

/* Below the usual limit of 1,024 open files, by more than the rest of a report needs. */
#define FEW_FILES	256
#define STAMP_MARK	"pmux"

/* A path from a recording may name a FIFO or a device. */
static bool is_regular(const char *path, struct stat *status)
{
	if (stat(path, status))
		return false;
	errno = S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
	return !errno;
}

char *pmux_read_regular(const char *path, size_t *size)
{
	struct stat status;

	return is_regular(path, &status) ? pmux_file_read(path, size) : NULL;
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
	*file = (struct pmux_elf){
		.elf = elf, .header = header, .path = pmux_strdup(path), .fd = -1,
	};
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
	int fd = is_regular(path, &status) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	fstat(fd, &status);
	file = describe(elf_begin(fd, ELF_C_READ, NULL), path);
	if (!file) {
		close(fd);
		return NULL;
	}
	file->status = status;
	/* A system-wide recording names thousands of files. Leave half of the descriptors free. */
	if (fd >= FEW_FILES && (u64)fd >= pmux_allow_more_files() / 2 &&
	    !elf_cntl(file->elf, ELF_C_FDREAD))
		close(fd);
	else
		file->fd = fd;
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
	if (file->fd >= 0)
		close(file->fd);
	free(file->image);
	free(file->path);
	free(file);
}

void pmux_stamp_make(const struct stat *status, u8 stamp[PMUX_BUILD_ID_MAX])
{
	u64 words[] = {
		status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec,
		status->st_ino ^ (u64)status->st_size << 32,
	};

	memcpy(stamp, words, sizeof(words));
	memcpy(stamp + sizeof(words), STAMP_MARK, PMUX_BUILD_ID_MAX - sizeof(words));
}

void pmux_stamp_of_lost_file(u8 stamp[PMUX_BUILD_ID_MAX])
{
	pmux_stamp_make(&(struct stat){}, stamp);
}

bool pmux_build_id_is_stamp(const u8 *id, size_t size)
{
	return size == PMUX_BUILD_ID_MAX &&
	       !memcmp(id + size - strlen(STAMP_MARK), STAMP_MARK, strlen(STAMP_MARK));
}

static bool has_stamp(const struct stat *status, const u8 *stamp)
{
	u8 ours[PMUX_BUILD_ID_MAX];

	pmux_stamp_make(status, ours);
	return !memcmp(ours, stamp, sizeof(ours));
}

bool pmux_stamp_is_of_lost_file(const u8 *id, size_t size)
{
	return size == PMUX_BUILD_ID_MAX && has_stamp(&(struct stat){}, id);
}

bool pmux_elf_has_changed(const struct pmux_elf *file)
{
	u8 stamp[PMUX_BUILD_ID_MAX];
	struct stat now;

	pmux_stamp_make(&file->status, stamp);
	return file->fd >= 0 && (fstat(file->fd, &now) || !has_stamp(&now, stamp));
}

char *pmux_elf_copy(const struct pmux_elf *file, size_t *size)
{
	const char *image = file->fd < 0 ? elf_rawfile(file->elf, size) : NULL;
	ssize_t got = 1;
	char *copy;

	if (image)
		return memcpy(pmux_realloc(NULL, *size, 1), image, *size);
	*size = file->status.st_size;
	copy = pmux_realloc(NULL, *size, 1);
	for (size_t at = 0; at < *size && got > 0; at += got)
		got = pread(file->fd, copy + at, *size - at, (off_t)at);
	if (got > 0 && !pmux_elf_has_changed(file))
		return copy;
	free(copy);
	errno = got < 0 ? errno : ESTALE;
	return NULL;
}

int pmux_elf_write(const struct pmux_elf *file, int fd)
{
	struct iovec whole;
	ssize_t sent = 1;

	if (file->fd < 0) {
		whole.iov_base = elf_rawfile(file->elf, &whole.iov_len);
		return pmux_file_write(fd, &whole, 1);
	}
	for (off_t at = 0; at < file->status.st_size && sent > 0;)
		sent = sendfile(fd, file->fd, &at, file->status.st_size - at);
	if (sent < 0)
		return -errno;
	return !sent || pmux_elf_has_changed(file) ? -ESTALE : 0;
}

/* A recording holds 20 bytes at most, and an old one pads a shorter id with zeros. */
bool pmux_elf_has_build_id(const struct pmux_elf *file, const u8 *id, size_t size)
{
	u8 ours[PMUX_BUILD_ID_MAX] = {}, theirs[PMUX_BUILD_ID_MAX] = {};

	if (pmux_build_id_is_stamp(id, size))
		return has_stamp(&file->status, id);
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

/* Before ELF had a flag for compression, ".debug_info" was renamed to ".zdebug_info". */
static bool is_section(const char *found, const char *name)
{
	return !strcmp(found, name) ||
	       (!strncmp(found, ".zdebug", 7) && !strcmp(found + 2, name + 1));
}

Elf_Scn *pmux_elf_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *at = elf_nextscn(elf, NULL); at; at = elf_nextscn(elf, at))
		if (gelf_getshdr(at, &header) && header.sh_type != SHT_NOBITS &&
		    is_section(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return at;
	return NULL;
}

struct pmux_bytes pmux_elf_section_bytes(Elf *elf, const char *name)
{
	Elf_Data *data = elf_getdata(pmux_elf_section(elf, name), NULL);

	if (!data || !data->d_buf)
		return (struct pmux_bytes){ .data = (const u8 *)"" };
	return (struct pmux_bytes){ .data = data->d_buf, .size = data->d_size };
}

u64 pmux_elf_base(Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			return header.p_vaddr;
	return 0;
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
