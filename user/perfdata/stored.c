// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/folder.h"
#include "perfdata/format.h"
#include "perfdata/spool.h"
#include "perfdata/stored.h"
#include "util/alloc.h"
#include "util/hashmap.h"
#include "util/message.h"

#define ENDING_BYTES 8192

void pmux_stored_add_part(struct pmux_stored *stored, int fd, u64 size)
{
	*pmux_array_push(stored->parts, stored->nr_parts) =
		(struct pmux_stored_part){ fd, { stored->content.size, size } };
	pmux_content_append(&stored->content, fd, (struct pmux_range){ .size = size }, 0);
}

/* One pass cannot serve: the names of functions, and much else, come after the samples. */
static int copy_to_spool(struct pmux_stored *stored, int fd, const char *path)
{
	struct pmux_spool spool = { .fd = -1 };
	u8 block[65536];
	ssize_t size;
	int ret;

	do {
		size = read(fd, block, sizeof(block));
		ret = size < 0 ? pmux_fail(errno, "cannot read '%s': %s", path, strerror(errno)) :
		      pmux_spool_add(&spool, (struct pmux_bytes){ .data = block, .size = size },
				     &stored->content);
	} while (size && !ret);
	*pmux_array_push(stored->parts, stored->nr_parts) =
		(struct pmux_stored_part){ spool.fd, { .size = spool.size } };
	return ret;
}

/* Takes @fd. */
static int load(struct pmux_stored *stored, int fd, const char *path)
{
	struct stat status;
	int ret;

	if (fstat(fd, &status)) {
		ret = pmux_fail(errno, "cannot read '%s': %s", path, strerror(errno));
	} else if (S_ISREG(status.st_mode)) {
		stored->modified = status.st_mtime;
		pmux_stored_add_part(stored, fd, status.st_size);
		return 0;
	} else if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
		ret = copy_to_spool(stored, fd, path);
	} else if (S_ISDIR(status.st_mode)) {
		ret = pmux_folder_open(stored, path);
	} else {
		ret = pmux_fail(EINVAL, "'%s' is a terminal or a device, not a recording", path);
	}
	close(fd);
	return ret;
}

/* The header is left out, since it has the size. */
static u64 hash_ending(const struct pmux_stored *stored)
{
	struct pmux_content_view view = { .content = &stored->content };
	u64 hash = 1;

	pmux_array_for_each(part, stored->parts, stored->nr_parts) {
		struct pmux_range ending = part->range;
		struct pmux_bytes bytes;

		pmux_range_take(&ending, sizeof(struct pmux_perf_header));
		pmux_range_take(&ending, ending.size - MIN(ending.size, ENDING_BYTES));
		bytes = pmux_content_get(&view, ending);
		pmux_array_for_each(byte, bytes.data, bytes.size)
			hash = pmux_hash_word(hash, *byte);
	}
	pmux_content_view_free(&view);
	return hash;
}

bool pmux_stored_has_changed(const struct pmux_stored *stored)
{
	return stored->ending != hash_ending(stored);
}

int pmux_stored_open(struct pmux_stored *stored, const char *path)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) :
					  fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	int ret;

	if (fd < 0)
		return pmux_fail(errno, "cannot open '%s': %s%s", path, strerror(errno),
				 errno == ENOENT ? "; name a recording with -i FILE" :
				 errno == EACCES ? "; a recording is private to its owner" : "");
	stored->content.name = path;
	ret = load(stored, fd, path);
	if (!ret)
		stored->ending = hash_ending(stored);
	return ret;
}

void pmux_stored_close(struct pmux_stored *stored)
{
	pmux_array_for_each(part, stored->parts, stored->nr_parts)
		if (part->fd >= 0)
			close(part->fd);
	free(stored->parts);
	free(stored->content.segments);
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
