/* SPDX-License-Identifier: GPL-2.0-only */
/* Colour, for terminals only. */
#ifndef PMUX_OUTPUT_TERMINAL_H
#define PMUX_OUTPUT_TERMINAL_H

#include <stdio.h>

#include "util/base.h"

enum pmux_colour {
	PMUX_PLAIN,
	PMUX_BOLD,
	PMUX_DIM,
	PMUX_RED,
	PMUX_GREEN,
	PMUX_YELLOW,
	PMUX_MAGENTA,
};

/* Is @out a terminal that is not dumb, with NO_COLOR unset? */
bool pmux_terminal_has_colour(FILE *out);
/* The escape sequence that starts @colour. PMUX_PLAIN ends any. */
const char *pmux_colour_code(enum pmux_colour colour);
/* How a share of the samples is coloured. */
enum pmux_colour pmux_colour_of_percent(double percent);

/* Print one line, in @colour where there is colour. It may quote foreign text; omit the newline. */
__printf(3, 4) void pmux_print_line(FILE *out, enum pmux_colour colour, const char *format, ...);

#endif
