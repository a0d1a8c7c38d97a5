/* SPDX-License-Identifier: GPL-2.0-only */
/* Whole files, those of /proc and /sys included. */
#ifndef PMUX_UTIL_FILE_H
#define PMUX_UTIL_FILE_H

#include <sys/uio.h>

#include "util/base.h"

/* A file's bytes and a NUL, in new memory. @size may be NULL. Silent; NULL, with errno set. */
char *pmux_file_read(const char *path, size_t *size);
/* Write all of @spans, which are used up. Silent; 0 or -errno. */
int pmux_file_write(int fd, struct iovec *spans, int count);

#endif
