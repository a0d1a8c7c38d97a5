// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/folder.h"
#include "util/alloc.h"
#include "util/cpus.h"
#include "util/file.h"
#include "util/message.h"
#include "util/text.h"

/* perf has at most one thread, and so one file, for each CPU. */
#define MAX_PARTS (1 + PMUX_MAX_CPUS)

static char *path_of(const char *folder, size_t part)
{
	return part ? pmux_format("%s/data.%zu", folder, part - 1) : pmux_format("%s/data", folder);
}

/* Silent if there is no such file. */
static int open_part(struct pmux_stored *stored, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return errno == ENOENT ? -ENOENT :
		       pmux_fail(errno, "cannot open '%s': %s", path, strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		close(fd);
		return pmux_fail(EINVAL, "'%s' is not a file, so its directory is no recording",
				 path);
	}
	pmux_stored_add_part(stored, fd, status.st_size);
	stored->modified = MAX(stored->modified, status.st_mtime);
	return 0;
}

static int open_parts(struct pmux_stored *stored, const char *folder)
{
	int ret = 0;

	while (!ret && stored->nr_parts < MAX_PARTS) {
		char *path = path_of(folder, stored->nr_parts);

		ret = open_part(stored, path);
		free(path);
	}
	if (ret == -ENOENT && !stored->nr_parts)
		return pmux_fail(EISDIR,
				 "'%s' is a directory, and not a recording: it has no file 'data'",
				 folder);
	return ret == -ENOENT ? 0 : ret;
}

static bool is_part_name(const char *name, u64 *number)
{
	return !strncmp(name, "data.", strlen("data.")) &&
	       !pmux_parse_u64(name + strlen("data."), number);
}

/* The numbers have no gaps. */
static int check_none_is_missing(const struct pmux_stored *stored, const char *folder)
{
	DIR *directory = opendir(folder);
	const struct dirent *entry;
	int ret = 0;

	if (!directory)
		return pmux_fail(errno, "cannot read '%s': %s", folder, strerror(errno));
	while (!ret && (entry = readdir(directory))) {
		u64 number;

		if (!is_part_name(entry->d_name, &number) || number < stored->nr_parts - 1)
			continue;
		if (number >= PMUX_MAX_CPUS)
			ret = pmux_fail(E2BIG, "'%s/%s' is past the limit of %d data files", folder,
					entry->d_name, PMUX_MAX_CPUS);
		else
			ret = pmux_fail(ENOENT, "'%s' has %s but no data.%zu; copy the whole directory",
					folder, entry->d_name, stored->nr_parts - 1);
	}
	closedir(directory);
	return ret;
}

int pmux_folder_open(struct pmux_stored *stored, const char *path)
{
	stored->is_folder = true;
	pmux_allow_more_files();
	return open_parts(stored, path) ?: check_none_is_missing(stored, path);
}

bool pmux_is_folder_part(const char *path)
{
	char *real = realpath(path, NULL);
	u64 number;
	bool is_part = real && is_part_name(basename(real), &number) && !pmux_is_recording(real);

	if (is_part) {
		*strrchr(real, '.') = '\0';
		is_part = pmux_is_recording(real);
	}
	free(real);
	return is_part;
}
