/* SPDX-License-Identifier: GPL-2.0-only */
/* A script's lines in the order in which they run: loops are unrolled, and variables replaced. */
#ifndef PMUX_REG_UNROLL_H
#define PMUX_REG_UNROLL_H

#include "util/buffer.h"

#define PMUX_SCRIPT_BLANKS		" \t\f\v,"
#define PMUX_SCRIPT_MAX_WORD		80
#define PMUX_SCRIPT_MAX_DEPTH		8
#define PMUX_SCRIPT_MAX_TURNS		4096		/* of one loop */
#define PMUX_SCRIPT_MAX_UNROLLED	(4 << 20)	/* bytes */

struct pmux_script_loop {
	size_t line;			/* of its first statement, counted from 0 */
	char *variable;			/* NULL for "repeat" */
	char **values;
	size_t nr_turns, turn;
};

struct pmux_unroller {
	unsigned int line;		/* the latest, counted from 1 */
	char **lines;
	size_t nr_lines;
	struct pmux_script_loop loops[PMUX_SCRIPT_MAX_DEPTH];
	size_t depth;
	size_t unrolled;
	struct pmux_buffer text;
};

/* @text is cut up in place, and must outlive the unroller. */
void pmux_unroller_init(struct pmux_unroller *unroller, char *text);
/*
 * Give the next line that is not a loop's own, without its comment, or NULL at the end.
 * Returns NULL, or what is wrong as a new string.
 */
char *pmux_unroller_next(struct pmux_unroller *unroller, const char **line);
/* Which turn of its loops the latest line is in, such as "n=2, turn 1", as a new string; or NULL. */
char *pmux_unroller_turn(const struct pmux_unroller *unroller);
void pmux_unroller_free(struct pmux_unroller *unroller);

#endif
