/* SPDX-License-Identifier: GPL-2.0-only */
/* Whole files, those of /proc and /sys included. */
#ifndef PMUX_UTIL_FILE_H
#define PMUX_UTIL_FILE_H

#include <stdio.h>
#include <sys/uio.h>

#include "util/base.h"

/* A file's bytes and a NUL, in new memory. @size may be NULL. Silent; NULL, with errno set. */
char *pmux_file_read(const char *path, size_t *size);

static inline size_t pmux_spans_size(const struct iovec *spans, int count)
{
	size_t size = 0;

	while (count--)
		size += spans[count].iov_len;
	return size;
}

/* Write all of @spans, which are used up. Silent; 0 or -errno. */
int pmux_file_write(int fd, struct iovec *spans, int count);
/*
 * The mode for fopen() of an output that is read while it grows. It empties a file, but appends
 * to a descriptor such as /dev/stderr, whose file may hold the user's log.
 */
const char *pmux_file_write_mode(const char *path);

/* Raise the limit of open files as far as it goes, and return it. */
u64 pmux_allow_more_files(void);
/* Whether we run under sudo, and then for whom. */
bool pmux_sudo_caller(uid_t *user, gid_t *group);

/*
 * Create a file that is to be renamed to *@path, for the calling user alone, also under sudo.
 * *@path, from malloc(), is replaced by where its links lead. Returns the descriptor and gives
 * a new *@temporary; or, silently, -errno.
 */
int pmux_file_create_temporary(char **path, char **temporary);

/*
 * A command's output. A regular file takes its name only once it is whole, so a failure or a
 * signal leaves the previous file. A device, a FIFO or a descriptor such as /dev/stdout is
 * written as it is. A process has one at a time.
 */
struct pmux_output_file {
	FILE *stream;
	char *path;
	char *temporary;		/* or NULL */
};

/* Without @private, a file keeps its mode, and a new one follows the umask. Both calls explain. */
int pmux_output_file_open(struct pmux_output_file *file, const char *path, bool private);
/* Without @keep, what was written is dropped. */
int pmux_output_file_close(struct pmux_output_file *file, bool keep);

#endif
