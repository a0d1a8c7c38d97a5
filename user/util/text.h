/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that came from a user or a recording. */
#ifndef PMUX_UTIL_TEXT_H
#define PMUX_UTIL_TEXT_H

#include "util/base.h"

/*
 * A new copy of @text that is valid UTF-8 and holds no control character:
 * other bytes become \xNN. Fit for a terminal and for json_string().
 */
char *pmux_text_printable(const char *text);

/* A whole string as a decimal, 0x or 0b number. Silent; -EINVAL or -ERANGE. */
int pmux_parse_u64(const char *text, u64 *value);

#endif
