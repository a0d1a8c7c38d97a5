// SPDX-License-Identifier: GPL-2.0-only
#include "output/csv.h"

void pmux_csv_text(struct pmux_csv *csv, const char *text)
{
	struct pmux_buffer *out = pmux_csv_field(csv);
	size_t start = out->length;
	char first = text[strspn(text, " ")];
	/* A spreadsheet would run a formula, quoted or not; an apostrophe makes it text. */
	bool formula = first && strchr("=+-@", first);

	if (!formula && !strpbrk(text, ",;\"")) {
		pmux_buffer_text(out, text);
		/* Look in what was printed: an escape such as \x01 may hold the separator. */
		if (!csv->separator || !memmem(out->data + start, out->length - start,
					       csv->separator, strlen(csv->separator)))
			return;
		out->length = start;
	}
	pmux_buffer_puts(out, formula ? "\"'" : "\"");
	pmux_buffer_escaped(out, text, "\"", '"');
	pmux_buffer_putc(out, '"');
}
