/* SPDX-License-Identifier: GPL-2.0-only */
/* Contended cache lines as tables, for text, CSV, JSON and the web page. */
#ifndef PMUX_REPORT_C2C_PRINT_H
#define PMUX_REPORT_C2C_PRINT_H

#include "hist/c2c.h"
#include "output/table.h"

#define PMUX_C2C_ACCESSES_SHOWN		16	/* of a line, shown to people */

/* Fill zeroed tables: a row for each line; a row for each of one line's accesses. */
void pmux_c2c_lines_table(const struct pmux_c2c *c2c, struct pmux_table *table);
void pmux_c2c_accesses_table(const struct pmux_c2c_line *line, struct pmux_table *table);
/* What the line's kind means, and what to do about it. */
const char *pmux_c2c_advice(const struct pmux_c2c_line *line);
/* Why this recording can show less than all contention, or NULL. */
const char *pmux_c2c_caveat(const struct pmux_c2c *c2c);
void pmux_c2c_print(struct pmux_recording *recording, const struct pmux_c2c *c2c,
		    enum pmux_format format, FILE *out);

#endif
