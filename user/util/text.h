/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that came from a user or a recording. */
#ifndef PMUX_UTIL_TEXT_H
#define PMUX_UTIL_TEXT_H

#include "util/base.h"

#define PMUX_LINE_ENDS	"\r\n"
#define PMUX_BLANKS	" \t\v\f" PMUX_LINE_ENDS

/*
 * A new copy of @text that is valid UTF-8 and holds no control character:
 * other bytes become \xNN. Fit for a terminal and for json_string().
 */
char *pmux_text_printable(const char *text);

/* @text from its first character that is not white space. */
const char *pmux_text_skip_blanks(const char *text);
/* These three change @text in place. The first drops the white space at both ends. */
char *pmux_text_trim(char *text);
/* The same, and each run of white space inside becomes one space. */
char *pmux_text_one_line(char *text);
/* Cut the next word off a list that commas or white space separate. NULL at the end. */
char *pmux_text_next_word(char **text);

/* A decimal, 0x or 0b number, and nothing else but white space. Silent; -EINVAL or -ERANGE. */
int pmux_parse_u64(const char *text, u64 *value);

#endif
