/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of a text file, however an editor ended them. */
#ifndef PMUX_UTIL_LINES_H
#define PMUX_UTIL_LINES_H

#include "util/base.h"

/* The first @most + 1 bytes of a file, or of standard input for "-", and a NUL. Explained. */
char *pmux_lines_load(const char *path, size_t most, size_t *size);
/* @text, past a byte-order mark. */
char *pmux_lines_start(char *text);
/* Cut the next line off *@rest, in place. NULL at the end. */
char *pmux_lines_next(char **rest);

#endif
