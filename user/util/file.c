// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_LINKS 40

char *pmux_file_read(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, room = 0;
	char *data = NULL;
	ssize_t got;

	if (fd < 0)
		return NULL;
	do {
		if (used == room) {
			room = room ? 2 * room : 4096;
			data = pmux_realloc(data, room, 1);
		}
		got = read(fd, data + used, room - used);
		used += MAX(got, 0);
	} while (got > 0);
	close(fd);
	if (got < 0) {
		free(data);
		return NULL;
	}
	data[used] = '\0';
	if (size)
		*size = used;
	return data;
}

int pmux_file_write(int fd, struct iovec *spans, int count)
{
	while (count) {
		ssize_t done = writev(fd, spans, count);

		if (done < 0)
			return -errno;
		for (; count && (size_t)done >= spans->iov_len; spans++, count--)
			done -= (ssize_t)spans->iov_len;
		if (count) {
			spans->iov_base = (char *)spans->iov_base + done;
			spans->iov_len -= done;
		}
	}
	return 0;
}

u64 pmux_allow_more_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_cur < limit.rlim_max) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	return limit.rlim_max;
}

static bool id_from_sudo(const char *variable, u64 *id)
{
	const char *text = getenv(variable);

	return !geteuid() && text && !pmux_parse_u64(text, id);
}

bool pmux_sudo_caller(uid_t *user, gid_t *group)
{
	u64 uid, gid;

	if (!id_from_sudo("SUDO_UID", &uid) || !id_from_sudo("SUDO_GID", &gid))
		return false;
	*user = uid;
	*group = gid;
	return true;
}

static void give_to_caller(int fd, const char *path)
{
	uid_t user;
	gid_t group;

	if (pmux_sudo_caller(&user, &group) && fchown(fd, user, group))
		pmux_warn("cannot give '%s' to user %u: %s; reading it will need sudo",
			  path, user, strerror(errno));
}

/*
 * Replace *@path by where it leads, which need not exist. A link is followed only if it is our
 * own or root's: anyone can plant one in /tmp. Returns whether one was a descriptor in /proc.
 */
static bool follow_links(char **path)
{
	bool descriptor = false;
	struct stat link, proc;
	u64 user = geteuid();

	id_from_sudo("SUDO_UID", &user);
	for (int i = 0; i < MAX_LINKS; i++) {
		char target[PATH_MAX] = "", *old = *path;

		if (lstat(old, &link) || !S_ISLNK(link.st_mode) ||
		    (link.st_uid && link.st_uid != user) ||
		    readlink(old, target, sizeof(target) - 1) < 0)
			break;
		descriptor |= !stat("/proc/self", &proc) && proc.st_dev == link.st_dev;
		*path = pmux_format("%.*s%s", target[0] == '/' ? 0 : (int)(basename(old) - old),
				    old,
				    target);
		free(old);
	}
	return descriptor;
}

const char *pmux_file_write_mode(const char *path)
{
	char *target = pmux_strdup(path);
	bool descriptor = follow_links(&target);

	free(target);
	return descriptor ? "ae" : "we";
}

int pmux_file_create_temporary(char **path, char **temporary)
{
	char *name;
	int fd;

	follow_links(path);
	name = pmux_format("%s.XXXXXX", *path);
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0) {
		fd = -errno;
		free(name);
		return fd;
	}
	give_to_caller(fd, *path);
	*temporary = name;
	return fd;
}

/* The output file's temporary name, for when the process ends before the file is closed. */
static const char *_Atomic unfinished;

static void remove_unfinished(void)
{
	const char *name = unfinished;

	if (name)
		unlink(name);
}

static void die_of_signal(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static void guard_unfinished(const char *temporary)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };

	unfinished = temporary;
	atexit(remove_unfinished);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], die_of_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	/* Past the limit of a file's size, let the write fail and be explained. */
	signal(SIGXFSZ, SIG_IGN);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

/* A descriptor, or -errno. */
static int open_output(struct pmux_output_file *file, const char *path, bool private)
{
	struct stat old;
	bool exists = !stat(path, &old);
	int fd;

	if (!exists && (errno != ENOENT || !*path))
		return -errno;
	if (exists && (!S_ISREG(old.st_mode) || follow_links(&file->path))) {
		fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
		return fd < 0 ? -errno : fd;
	}
	/* A rename would replace even a file that is read-only. */
	if (exists && access(path, W_OK))
		return -errno;
	fd = pmux_file_create_temporary(&file->path, &file->temporary);
	if (fd < 0)
		return fd;
	guard_unfinished(file->temporary);
	/* Only a filesystem with no modes refuses, and then there is nothing to keep. */
	if (!private)
		fchmod(fd, exists ? old.st_mode & ACCESSPERMS : default_mode());
	return fd;
}

static void release_output(struct pmux_output_file *file)
{
	remove_unfinished();
	unfinished = NULL;
	free(file->temporary);
	free(file->path);
}

int pmux_output_file_open(struct pmux_output_file *file, const char *path, bool private)
{
	int fd, error;

	*file = (struct pmux_output_file){ .path = pmux_strdup(path) };
	fd = open_output(file, path, private);
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (file->stream)
		return 0;
	error = fd < 0 ? -fd : errno;
	if (fd >= 0)
		close(fd);
	release_output(file);
	return pmux_fail(error, "cannot create '%s': %s", path, strerror(error));
}

int pmux_output_file_close(struct pmux_output_file *file, bool keep)
{
	int error = ferror(file->stream) ? errno ?: EIO : 0;

	if (fclose(file->stream))
		error = errno;
	if (!error && keep && file->temporary) {
		if (rename(file->temporary, file->path))
			error = errno;
		else
			unfinished = NULL;
	}
	if (error)
		pmux_error("cannot write '%s': %s%s", file->path, strerror(error),
			   file->temporary ? "; any previous file is left as it was" : "");
	release_output(file);
	return -error;
}
