/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One unit's table of source lines, from .debug_line.
 *
 * A linker leaves the lines of each function that it drops as a sequence that starts at address 0,
 * and a long one overlaps live code. libdw sorts the rows of all sequences together, after which
 * they cannot be told apart. So the line program is run here, and only its files come from libdw.
 */
#ifndef PMUX_ELF_LINE_TABLE_H
#define PMUX_ELF_LINE_TABLE_H

#include "util/bytes.h"

struct pmux_line_row {
	u64 start, end;
	u32 file;		/* its number, for dwarf_filesrc() */
	u32 line;
};

/* free() the rows. */
struct pmux_line_table {
	struct pmux_line_row *rows;
	size_t count;
};

/*
 * @bytes begin at the program's header. A damaged one gives the sequences that are whole.
 * With @open_ended, the last row of a sequence has no end.
 */
struct pmux_line_table pmux_line_table_read(struct pmux_bytes bytes, bool open_ended);
const struct pmux_line_row *pmux_line_table_find(const struct pmux_line_table *table, u64 address);

#endif
