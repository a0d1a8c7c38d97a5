// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

static __printf(2, 0) void print_message(const char *kind, const char *format, va_list args)
{
	char *text = pmux_vformat(format, args);
	char *rest = text;

	flockfile(stderr);
	fprintf(stderr, "pmux: %s", kind);
	/* Messages quote names from files, which must not drive the terminal. */
	while (rest) {
		char *line = pmux_text_printable(strsep(&rest, "\n"));

		fprintf(stderr, "%s\n", line);
		free(line);
	}
	funlockfile(stderr);
	free(text);
}

void pmux_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("", format, args);
	va_end(args);
}

void pmux_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("warning: ", format, args);
	va_end(args);
}

void pmux_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message("error: ", format, args);
	va_end(args);
}
