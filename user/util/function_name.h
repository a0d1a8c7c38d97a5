/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of a demangled name, such as "ns::Queue<int>::drain(long) const.cold [queue.cc]".
 * Any other text is safe to pass.
 */
#ifndef PMUX_UTIL_FUNCTION_NAME_H
#define PMUX_UTIL_FUNCTION_NAME_H

#include "util/base.h"

/* Stands for what was left out of a name. */
#define PMUX_ELLIPSIS "..."
/* Follows the name of a function that was inlined. */
#define PMUX_INLINED " (inlined)"

/*
 * The length of the first token of @text: a word, an operator's name, brackets with all
 * that they hold, or else one character. 0 at the end.
 */
size_t pmux_name_token(const char *text);
/* A new copy of @name with no parameters, and no "const" after them. */
char *pmux_name_without_parameters(const char *name);
/*
 * A new copy of @name that is at most @width bytes long, which must be 32 or more. The innermost
 * brackets are emptied first. @keep is NULL, or points to a part of @name that has to show.
 */
char *pmux_name_shorten(const char *name, size_t width, const char *keep);

#endif
