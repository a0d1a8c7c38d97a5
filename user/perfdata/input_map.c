// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/folder.h"
#include "perfdata/format.h"
#include "perfdata/input_map.h"
#include "util/alloc.h"
#include "util/bus_error.h"
#include "util/hashmap.h"
#include "util/message.h"

#define ENDING_BYTES 8192

static int map_file(struct pmux_input_map *input, int fd, size_t size, const char *name)
{
	void *data;

	input->bytes = (struct pmux_bytes){ .data = (const u8 *)"" };
	if (!size)
		return 0;
	data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return pmux_fail(errno, "cannot map '%s': %s", name, strerror(errno));
	input->bytes = (struct pmux_bytes){ .data = data, .size = size };
	input->mapped = true;
	return 0;
}

static const char *spool_directory(void)
{
	return getenv("TMPDIR") ?: "/tmp";
}

static int fail_to_spool(void)
{
	return pmux_fail(errno,
			 "cannot write a temporary file in '%s': %s; set TMPDIR to a directory with room",
			 spool_directory(), strerror(errno));
}

FILE *pmux_spool_new(void)
{
	char *path = pmux_format("%s/pmux-XXXXXX", spool_directory());
	int fd = mkostemp(path, O_CLOEXEC);
	FILE *spool = fd < 0 ? NULL : fdopen(fd, "w+");

	if (spool)
		unlink(path);
	else
		fail_to_spool();
	free(path);
	return spool;
}

int pmux_input_map_from_spool(struct pmux_input_map *input, FILE *spool)
{
	int ret;

	if (fflush(spool) || ferror(spool))
		ret = fail_to_spool();
	else
		ret = map_file(input, fileno(spool), ftello(spool), "a temporary file");
	fclose(spool);
	return ret;
}

static int copy_to_spool(struct pmux_input_map *input, int fd, const char *path)
{
	FILE *spool = pmux_spool_new();
	char block[65536];
	ssize_t size;

	if (!spool)
		return -EIO;
	do {
		size = read(fd, block, sizeof(block));
	} while (size > 0 && fwrite(block, size, 1, spool) == 1);
	if (size < 0) {
		int ret = pmux_fail(errno, "cannot read '%s': %s", path, strerror(errno));

		fclose(spool);
		return ret;
	}
	return pmux_input_map_from_spool(input, spool);
}

static int load(struct pmux_input_map *input, int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status))
		return pmux_fail(errno, "cannot read '%s': %s", path, strerror(errno));
	if (S_ISREG(status.st_mode)) {
		input->modified = status.st_mtime;
		return map_file(input, fd, status.st_size, path);
	}
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
		return copy_to_spool(input, fd, path);
	if (S_ISDIR(status.st_mode))
		return pmux_folder_map(input, path);
	return pmux_fail(EINVAL, "'%s' is a terminal or a device, not a recording", path);
}

/* The header is left out, since it has the size. */
static u64 hash_ending(const struct pmux_input_map *input)
{
	u64 hash = 1;

	for (size_t i = 0; i < MAX(input->nr_parts, 1); i++) {
		struct pmux_bytes part = input->nr_parts ? input->parts[i] : input->bytes;

		pmux_take(&part, 1, sizeof(struct pmux_perf_header));
		for (size_t at = part.size - MIN(part.size, ENDING_BYTES); at < part.size; at++)
			hash = pmux_hash_word(hash, part.data[at]);
	}
	return hash;
}

bool pmux_input_map_has_changed(const struct pmux_input_map *input)
{
	return input->ending && input->ending != hash_ending(input);
}

int pmux_input_map_open(struct pmux_input_map *input, const char *path)
{
	bool piped = !strcmp(path, "-");
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	int ret;

	if (fd < 0)
		return pmux_fail(errno, "cannot open '%s': %s%s", path, strerror(errno),
				 errno == ENOENT ? "; name a recording with -i FILE" :
				 errno == EACCES ? "; a recording is private to its owner" : "");
	pmux_explain_bus_errors();
	ret = load(input, fd, path);
	if (!ret)
		input->ending = hash_ending(input);
	if (!piped)
		close(fd);
	return ret;
}

void pmux_input_map_close(struct pmux_input_map *input)
{
	if (input->mapped)
		munmap((void *)input->bytes.data, input->bytes.size);
	input->mapped = false;
	free(input->parts);
	input->parts = NULL;
	input->nr_parts = 0;
}

void pmux_input_map_drop(const struct pmux_input_map *input, const u8 *from, const u8 *to)
{
	const u8 *base = input->bytes.data;
	size_t start;

	if (!input->mapped)
		return;
	/* A fault maps its neighbours too, so reach back over those. */
	start = (from - base) / 65536 * 65536;
	madvise((void *)(base + start), to - base - start, MADV_DONTNEED);
}

bool pmux_is_recording(const char *path)
{
	struct stat status;
	u64 magic = 0;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	file = fopen(path, "re");
	if (!file)
		return false;
	if (fread(&magic, sizeof(magic), 1, file) != 1)
		magic = 0;
	fclose(file);
	return magic == PMUX_PERF_MAGIC;
}
