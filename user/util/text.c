// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "util/alloc.h"
#include "util/text.h"

/* These would show the rest of the line in another order. */
static bool changes_direction(wchar_t wide)
{
	return (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069);
}

char *pmux_text_printable(const char *text)
{
	size_t left = strlen(text);
	char *copy = pmux_calloc(left + 1, strlen("\\xNN"));
	char *out = copy;

	while (left) {
		mbstate_t state = {};
		wchar_t wide;
		size_t length = mbrtowc(&wide, text, left, &state);

		if (length <= left && iswprint(wide) && !changes_direction(wide)) {
			out = mempcpy(out, text, length);
		} else {
			length = 1;
			out += sprintf(out, "\\x%02x", (u8)*text);
		}
		text += length;
		left -= length;
	}
	return copy;
}

const char *pmux_text_skip_blanks(const char *text)
{
	return text + strspn(text, PMUX_BLANKS);
}

char *pmux_text_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && strchr(PMUX_BLANKS, end[-1]))
		*--end = '\0';
	return text + strspn(text, PMUX_BLANKS);
}

char *pmux_text_one_line(char *text)
{
	char *out = text;

	for (const char *in = pmux_text_trim(text); *in;) {
		size_t blanks = strspn(in, PMUX_BLANKS);

		if (blanks)
			*out++ = ' ';
		in += blanks;
		*out++ = *in++;
	}
	*out = '\0';
	return text;
}

char *pmux_text_next_word(char **text)
{
	return strtok_r(*text, "," PMUX_BLANKS, text);
}

int pmux_parse_u64(const char *text, u64 *value)
{
	int base = 10;
	char *end;

	text = pmux_text_skip_blanks(text);
	if (!strncasecmp(text, "0x", 2))
		base = 16;
	else if (!strncasecmp(text, "0b", 2))
		base = 2;
	if (base != 10)
		text += 2;
	/* strtoull() would take a sign or spaces. */
	if (!isxdigit((u8)*text))
		return -EINVAL;

	errno = 0;
	*value = strtoull(text, &end, base);
	return *pmux_text_skip_blanks(end) ? -EINVAL : -errno;
}
