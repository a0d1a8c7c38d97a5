// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "symbols/build_id_cache.h"
#include "util/alloc.h"
#include "util/file.h"

/* The cache that is written, and then, under sudo, root's own. */
static char *directories[2];

static char *cache_in(const char *home)
{
	return home && *home ? pmux_format("%s/.debug", home) : NULL;
}

static void find_directories(void)
{
	const struct passwd *caller = NULL;
	uid_t user;
	gid_t group;

	if (pmux_sudo_caller(&user, &group))
		caller = getpwuid(user);
	if (caller)
		directories[0] = cache_in(caller->pw_dir);
	directories[!!caller] = cache_in(getenv("HOME"));
}

const char *pmux_build_id_cache_directory(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_directories);
	return directories[0];
}

char *pmux_build_id_path(const char *directory, const u8 *id, size_t size, const char *ending)
{
	char *rest = pmux_build_id_format(id + 1, size - 1);
	char *path = pmux_format("%s/.build-id/%02x/%s%s", directory, id[0], rest, ending);

	free(rest);
	return path;
}

static char *leaf_path(const char *directory, const struct pmux_mapped_file *mapped,
		       const char *leaf)
{
	char *link = pmux_build_id_path(directory, mapped->build_id, mapped->build_id_size, "");
	char *path = pmux_format("%s/%s", link, leaf);

	free(link);
	return path;
}

char *pmux_build_id_cache_find(const struct pmux_mapped_file *mapped, const char *leaf)
{
	pmux_build_id_cache_directory();
	for (size_t i = 0; i < ARRAY_SIZE(directories) && mapped->build_id_size; i++) {
		char *path = directories[i] ? leaf_path(directories[i], mapped, leaf) : NULL;

		if (path && !access(path, R_OK))
			return path;
		free(path);
	}
	return NULL;
}

/*
 * perf adds hard links, which change with the original. A stripped file has the build id of the
 * whole one, so the larger is the one to keep.
 */
bool pmux_build_id_cache_has(const struct pmux_mapped_file *mapped, const char *leaf,
			     const struct pmux_elf *file)
{
	const char *directory = pmux_build_id_cache_directory();
	char *path = directory ? leaf_path(directory, mapped, leaf) : NULL;
	struct pmux_elf *copy = path ? pmux_elf_open(path) : NULL;
	bool good = copy && copy->status.st_size >= file->status.st_size &&
		    (copy->status.st_ino != file->status.st_ino ||
		     copy->status.st_dev != file->status.st_dev) &&
		    (!file->build_id_size ||
		     pmux_elf_has_build_id(copy, file->build_id, file->build_id_size));

	pmux_elf_close(copy);
	free(path);
	return good;
}

/* Make the directories that lead to @path, from the cache itself on. */
static int make_parents(char *path)
{
	int ret = 0;

	for (char *slash = path + strlen(directories[0]); slash && !ret;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0700) && errno != EEXIST)
			ret = -errno;
		*slash = '/';
	}
	return ret;
}

/* See that the link for @mapped's build id leads to a directory. One that does is left alone. */
static int make_entry(const struct pmux_mapped_file *mapped)
{
	char *link = pmux_build_id_path(directories[0], mapped->build_id, mapped->build_id_size,
					"");
	char *id = pmux_build_id_format(mapped->build_id, mapped->build_id_size);
	char *entry = pmux_format("%s%s/%s/", directories[0], mapped->path, id);
	char *target = pmux_format("../..%s/%s", mapped->path, id);
	struct stat status;
	int ret = 0;

	if (stat(link, &status) || !S_ISDIR(status.st_mode)) {
		ret = make_parents(entry) ?: make_parents(link);
		unlink(link);
		if (!ret && symlink(target, link) && errno != EEXIST)
			ret = -errno;
	}
	free(target);
	free(entry);
	free(id);
	free(link);
	return ret;
}

static int fill(int fd, const struct pmux_elf *file)
{
	/* Reports compare a source file's time with the program's. */
	const struct timespec times[] = { { .tv_nsec = UTIME_NOW }, file->status.st_mtim };
	struct statvfs disk;
	int ret;

	/* The recording may be growing on the same disk, and matters more. */
	if (!fstatvfs(fd, &disk) && disk.f_blocks &&
	    (u64)file->status.st_size > disk.f_bavail * disk.f_frsize / 2)
		return -ENOSPC;
	ret = pmux_elf_write(file, fd);
	futimens(fd, times);
	return ret;
}

/* The copy takes its name once it is whole, so recorders and reports can run side by side. */
static int copy_to(const char *path, const struct pmux_elf *file)
{
	char *temporary = pmux_format("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	int ret = fd < 0 ? -errno : fill(fd, file);

	if (fd >= 0) {
		if (close(fd) || (!ret && rename(temporary, path)))
			ret = -errno;
		if (ret)
			unlink(temporary);
	}
	free(temporary);
	return ret;
}

int pmux_build_id_cache_add(const struct pmux_mapped_file *mapped, const char *leaf,
			    const struct pmux_elf *file)
{
	uid_t user;
	gid_t group;
	bool sudo = pmux_sudo_caller(&user, &group);
	char *path;
	int ret;

	if (!pmux_build_id_cache_directory())
		return -ENOENT;
	/* This thread writes as the caller, whose links in the cache could lead root anywhere. */
	if (sudo) {
		setfsgid(group);
		setfsuid(user);
	}
	path = leaf_path(directories[0], mapped, leaf);
	ret = make_entry(mapped) ?: copy_to(path, file);
	free(path);
	if (sudo) {
		setfsuid(geteuid());
		setfsgid(getegid());
	}
	return ret;
}
