/* SPDX-License-Identifier: GPL-2.0-only */
/* The one writer of CSV: rows of separated fields, added to a buffer as they come. */
#ifndef PMUX_OUTPUT_CSV_H
#define PMUX_OUTPUT_CSV_H

#include "util/buffer.h"

struct pmux_csv {
	struct pmux_buffer *out;
	const char *separator;		/* NULL for a comma */
	bool in_row;
};

/* Begin a field. The caller may add a number to the buffer that it gets, or leave it blank. */
static inline struct pmux_buffer *pmux_csv_field(struct pmux_csv *csv)
{
	if (csv->in_row && csv->separator)
		pmux_buffer_puts(csv->out, csv->separator);
	else if (csv->in_row)
		pmux_buffer_putc(csv->out, ',');
	csv->in_row = true;
	return csv->out;
}

/* A field of any text, quoted if need be, and harmless in a terminal or a spreadsheet. */
void pmux_csv_text(struct pmux_csv *csv, const char *text);

static inline void pmux_csv_end_row(struct pmux_csv *csv)
{
	pmux_buffer_putc(csv->out, '\n');
	csv->in_row = false;
}

#endif
