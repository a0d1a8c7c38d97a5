// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *pmux_lines_load(const char *path, size_t most, size_t *size)
{
	bool piped = !strcmp(path, "-");
	FILE *file = piped ? stdin : fopen(path, "re");
	char *text = pmux_calloc(most + 2, 1);

	if (file)
		*size = fread(text, 1, most + 1, file);
	if (!file || ferror(file)) {
		pmux_error("cannot read %s: %s", path, strerror(errno));
		free(text);
		text = NULL;
	}
	if (file && !piped)
		fclose(file);
	return text;
}

char *pmux_lines_start(char *text)
{
	size_t length = strlen(BYTE_ORDER_MARK);

	return !strncmp(text, BYTE_ORDER_MARK, length) ? text + length : text;
}

char *pmux_lines_next(char **rest)
{
	char *line = *rest;
	char *end = line + strcspn(line, "\r\n");

	if (!*line)
		return NULL;
	*rest = end + (!strncmp(end, "\r\n", 2) ? 2 : !!*end);
	*end = '\0';
	return line;
}
