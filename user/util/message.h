/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages on standard error. The function that knows the cause of a failure
 * prints it, with a hint, and returns -errno; its callers only pass that on.
 * A message may span lines and needs no final newline.
 */
#ifndef PMUX_UTIL_MESSAGE_H
#define PMUX_UTIL_MESSAGE_H

#include "util/base.h"

__printf(1, 2) void pmux_note(const char *format, ...);
__printf(1, 2) void pmux_warn(const char *format, ...);
__printf(1, 2) void pmux_error(const char *format, ...);

/* Print an error and yield -@error: "return pmux_fail(EINVAL, ...);". */
#define pmux_fail(error, ...) ({		\
	int __error = (error);			\
						\
	pmux_error(__VA_ARGS__);		\
	-__error;				\
})

#endif
