// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/folder.h"
#include "util/alloc.h"
#include "util/cpus.h"
#include "util/message.h"
#include "util/text.h"

/* perf has at most one thread, and so one file, for each CPU. */
#define MAX_PARTS (1 + PMUX_MAX_CPUS)

static char *path_of(const char *folder, size_t part)
{
	return part ? pmux_format("%s/data.%zu", folder, part - 1) : pmux_format("%s/data", folder);
}

/* Add a part of the file's size. Silent if there is no such file. */
static int measure_part(struct pmux_input_map *input, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno == ENOENT ? -ENOENT :
		       pmux_fail(errno, "cannot open '%s': %s", path, strerror(errno));
	if (!S_ISREG(status.st_mode))
		return pmux_fail(EINVAL, "'%s' is not a file, so its directory is no recording",
				 path);
	pmux_array_push(input->parts, input->nr_parts)->size = status.st_size;
	input->modified = MAX(input->modified, status.st_mtime);
	return 0;
}

static int measure_parts(struct pmux_input_map *input, const char *folder)
{
	int ret = 0;

	while (!ret && input->nr_parts < MAX_PARTS) {
		char *path = path_of(folder, input->nr_parts);

		ret = measure_part(input, path);
		free(path);
	}
	if (ret == -ENOENT && !input->nr_parts)
		return pmux_fail(EISDIR,
				 "'%s' is a directory, and not a recording: it has no file 'data'",
				 folder);
	return ret == -ENOENT ? 0 : ret;
}

/* The numbers have no gaps. */
static int check_none_is_missing(const struct pmux_input_map *input, const char *folder)
{
	DIR *directory = opendir(folder);
	const struct dirent *entry;
	int ret = 0;

	if (!directory)
		return pmux_fail(errno, "cannot read '%s': %s", folder, strerror(errno));
	while (!ret && (entry = readdir(directory))) {
		u64 number;

		if (strncmp(entry->d_name, "data.", strlen("data.")) != 0 ||
		    pmux_parse_u64(entry->d_name + strlen("data."), &number) ||
		    number < input->nr_parts - 1)
			continue;
		if (number >= PMUX_MAX_CPUS)
			ret = pmux_fail(E2BIG, "'%s/%s' is past the limit of %d data files", folder,
					entry->d_name, PMUX_MAX_CPUS);
		else
			ret = pmux_fail(ENOENT, "'%s' has %s but no data.%zu; copy the whole directory",
					folder, entry->d_name, input->nr_parts - 1);
	}
	closedir(directory);
	return ret;
}

/* Takes @path. */
static int map_part(const struct pmux_bytes *part, char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int ret = 0;

	if (fd < 0 || (part->size && mmap((void *)part->data, part->size, PROT_READ,
					  MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED))
		ret = pmux_fail(errno, "cannot read '%s': %s", path, strerror(errno));
	if (fd >= 0)
		close(fd);
	free(path);
	return ret;
}

/* Each part begins on a page of its own. */
static size_t room_for(const struct pmux_bytes *part)
{
	return roundup(MAX(part->size, 1), (size_t)getpagesize());
}

int pmux_folder_map(struct pmux_input_map *input, const char *path)
{
	int ret = measure_parts(input, path) ?: check_none_is_missing(input, path);
	size_t size = 0;
	const u8 *at;

	if (ret)
		return ret;
	pmux_array_for_each(part, input->parts, input->nr_parts)
		if (__builtin_add_overflow(size, room_for(part), &size))
			return pmux_fail(EFBIG, "'%s' is too large to map", path);
	assert(size); /* a folder has at least its header */
	at = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (at == MAP_FAILED)
		return pmux_fail(errno, "cannot map '%s': %s", path, strerror(errno));
	input->bytes = (struct pmux_bytes){ .data = at, .size = size };
	input->mapped = true;
	for (size_t i = 0; !ret && i < input->nr_parts; i++) {
		input->parts[i].data = at;
		at += room_for(&input->parts[i]);
		ret = map_part(&input->parts[i], path_of(path, i));
	}
	return ret;
}
