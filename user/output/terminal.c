// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output/terminal.h"
#include "util/alloc.h"
#include "util/text.h"

bool pmux_terminal_has_colour(FILE *out)
{
	const char *refused = getenv("NO_COLOR") ?: "";
	const char *terminal = getenv("TERM") ?: "";

	return !*refused && strcmp(terminal, "dumb") != 0 && isatty(fileno(out));
}

const char *pmux_colour_code(enum pmux_colour colour)
{
	static const char * const codes[] = {
		[PMUX_PLAIN] = "\033[0m",
		[PMUX_BOLD] = "\033[1m",
		[PMUX_DIM] = "\033[2m",
		[PMUX_RED] = "\033[31m",
		[PMUX_GREEN] = "\033[32m",
		[PMUX_YELLOW] = "\033[33m",
		[PMUX_MAGENTA] = "\033[35m",
	};

	return codes[colour];
}

enum pmux_colour pmux_colour_of_percent(double percent)
{
	if (percent >= 10)
		return PMUX_RED;
	return percent >= 1 ? PMUX_YELLOW : PMUX_PLAIN;
}

void pmux_print_line(FILE *out, enum pmux_colour colour, const char *format, ...)
{
	char *text, *line;
	va_list args;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);

	line = pmux_text_printable(text);
	if (colour != PMUX_PLAIN && pmux_terminal_has_colour(out))
		fprintf(out, "%s%s%s\n", pmux_colour_code(colour), line,
			pmux_colour_code(PMUX_PLAIN));
	else
		fprintf(out, "%s\n", line);
	free(line);
	free(text);
}
