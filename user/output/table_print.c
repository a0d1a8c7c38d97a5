// SPDX-License-Identifier: GPL-2.0-only
/* A table as aligned text and as CSV. */
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "output/table.h"
#include "util/alloc.h"

#define FLUSH_BYTES	65536
#define COLUMN_GAP	2
/* A longer value pushes the rest of its own row aside, and leaves the other rows narrow. */
#define WIDEST_COLUMN	72

struct layout {
	size_t width;		/* 0: not shown */
	bool right;
};

struct printer {
	const struct pmux_table *table;
	struct layout *layout;
	struct pmux_buffer value;
	struct pmux_buffer lines;
	size_t owed;		/* spaces that are written only if something follows them */
	bool grouped;
	bool coloured;
};

/* What text and CSV write alike. */
static void format_plain(struct pmux_buffer *out, const struct pmux_cell *cell)
{
	switch (cell->type) {
	case PMUX_CELL_COUNT:
		pmux_buffer_decimal(out, cell->number);
		break;
	case PMUX_CELL_ID:
		pmux_buffer_puts(out, cell->id < 0 ? "-" : "");
		pmux_buffer_decimal(out, cell->id < 0 ? -cell->number : cell->number);
		break;
	case PMUX_CELL_ADDRESS:
		pmux_buffer_puts(out, "0x");
		pmux_buffer_hex(out, cell->number);
		break;
	case PMUX_CELL_BOOL:
		pmux_buffer_puts(out, cell->number ? "yes" : "no");
		break;
	}
}

static bool is_real(const struct pmux_cell *cell)
{
	return cell->type == PMUX_CELL_REAL || cell->type == PMUX_CELL_PERCENT;
}

/* The terminal cells that printable text takes. */
static size_t width_of(const struct pmux_buffer *text)
{
	size_t width = 0;

	for (size_t at = 0; at < text->length;) {
		wchar_t wide = (u8)text->data[at];
		int length = wide < 0x80 ? 1 : mbtowc(&wide, text->data + at, text->length - at);

		width += length > 1 ? MAX(wcwidth(wide), 0) : 1;
		at += MAX(length, 1);
	}
	return width;
}

/* Each of these two leaves its text in @printer->value, and returns the width. */
static size_t format_title(struct printer *printer, size_t column)
{
	printer->value.length = 0;
	pmux_buffer_text(&printer->value, printer->table->columns[column].title);
	return width_of(&printer->value);
}

static size_t format_cell(struct printer *printer, const struct pmux_cell *cell)
{
	struct pmux_buffer *value = &printer->value;

	value->length = 0;
	if (cell->type == PMUX_CELL_TEXT)
		pmux_buffer_text(value, pmux_cell_text(printer->table, cell));
	else if (cell->type == PMUX_CELL_COUNT && printer->grouped)
		pmux_buffer_grouped(value, cell->number);
	else if (is_real(cell))
		pmux_buffer_real(value, cell->real, cell->decimals);
	else
		format_plain(value, cell);
	if (cell->type == PMUX_CELL_PERCENT)
		pmux_buffer_putc(value, '%');
	return width_of(value);
}

static struct layout measure(struct printer *printer, size_t column, size_t rows)
{
	const struct pmux_table *table = printer->table;
	struct layout layout = {};

	if (!table->columns[column].title)
		return layout;
	for (size_t row = 0; row < rows; row++) {
		const struct pmux_cell *cell = pmux_table_cell(table, row, column);
		size_t width = format_cell(printer, cell);

		layout.width = MAX(layout.width, MIN(width, WIDEST_COLUMN));
		layout.right |= width && cell->type != PMUX_CELL_TEXT &&
				cell->type != PMUX_CELL_BOOL;
	}
	if (!table->no_header && (layout.width || !rows)) {
		size_t width = format_title(printer, column);

		layout.width = MAX(layout.width, width);
	}
	return layout;
}

static void place_value(struct printer *printer, const struct layout *layout, size_t width,
			enum pmux_colour colour)
{
	size_t padding = layout->width - MIN(width, layout->width);
	bool coloured = printer->coloured && colour != PMUX_PLAIN;
	struct pmux_buffer *lines = &printer->lines;

	printer->owed += layout->right ? padding : 0;
	if (printer->value.length) {
		pmux_buffer_spaces(lines, printer->owed);
		printer->owed = 0;
		pmux_buffer_puts(lines, coloured ? pmux_colour_code(colour) : "");
		pmux_buffer_add(lines, printer->value.data, printer->value.length);
		pmux_buffer_puts(lines, coloured ? pmux_colour_code(PMUX_PLAIN) : "");
	}
	printer->owed += COLUMN_GAP + (layout->right ? 0 : padding);
}

/* With no @cells, the header. */
static void place_row(struct printer *printer, const struct pmux_cell *cells)
{
	printer->owed = printer->table->indent;
	for (size_t i = 0; i < printer->table->nr_columns; i++) {
		const struct layout *layout = &printer->layout[i];

		if (!layout->width)
			continue;
		if (cells)
			place_value(printer, layout, format_cell(printer, &cells[i]),
				    cells[i].colour);
		else
			place_value(printer, layout, format_title(printer, i), PMUX_BOLD);
	}
	pmux_buffer_putc(&printer->lines, '\n');
}

void pmux_table_print(const struct pmux_table *table, FILE *out)
{
	size_t rows = MIN(pmux_table_rows(table), table->row_limit ?: SIZE_MAX);
	struct printer printer = {
		.table = table,
		.layout = pmux_calloc(table->nr_columns, sizeof(*printer.layout)),
		.grouped = isatty(fileno(out)),
		.coloured = pmux_terminal_has_colour(out),
	};

	for (size_t i = 0; i < table->nr_columns; i++)
		printer.layout[i] = measure(&printer, i, rows);
	if (!table->no_header)
		place_row(&printer, NULL);
	for (size_t row = 0; row < rows; row++) {
		place_row(&printer, pmux_table_cell(table, row, 0));
		if (printer.lines.length > FLUSH_BYTES)
			pmux_buffer_flush(&printer.lines, out);
	}
	pmux_buffer_flush(&printer.lines, out);
	if (rows < pmux_table_rows(table))
		pmux_print_line(out, PMUX_DIM, "%*s... and %zu more", table->indent, "",
				pmux_table_rows(table) - rows);
	free(printer.layout);
	free(printer.value.data);
	free(printer.lines.data);
}

static void format_csv(struct pmux_buffer *out, const struct pmux_table *table,
		       const struct pmux_cell *cell)
{
	char real[32];

	if (cell->type == PMUX_CELL_TEXT)
		pmux_buffer_csv(out, pmux_cell_text(table, cell));
	else if (is_real(cell))
		pmux_buffer_add(out, real, snprintf(real, sizeof(real), "%.12g", cell->real));
	else
		format_plain(out, cell);
}

/* With no @cells, the keys. Each field ends in a comma. */
static void place_fields(struct pmux_buffer *lines, const struct pmux_table *table,
			 const struct pmux_cell *cells)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].key)
			continue;
		if (cells)
			format_csv(lines, table, &cells[i]);
		else
			pmux_buffer_csv(lines, table->columns[i].key);
		pmux_buffer_putc(lines, ',');
	}
}

static void place_csv_row(struct pmux_buffer *lines, const struct pmux_table *first,
			  const struct pmux_table *table, const struct pmux_cell *cells)
{
	size_t start = lines->length;

	place_fields(lines, first, cells ? first->cells : NULL);
	place_fields(lines, table, cells);
	lines->length -= lines->length > start;
	pmux_buffer_putc(lines, '\n');
}

void pmux_table_print_csv_after(const struct pmux_table *first, const struct pmux_table *table,
				bool header, FILE *out)
{
	struct pmux_buffer lines = {};

	if (header)
		place_csv_row(&lines, first, table, NULL);
	for (size_t row = 0; row < pmux_table_rows(table); row++) {
		place_csv_row(&lines, first, table, pmux_table_cell(table, row, 0));
		if (lines.length > FLUSH_BYTES)
			pmux_buffer_flush(&lines, out);
	}
	pmux_buffer_flush(&lines, out);
	free(lines.data);
}

void pmux_table_print_csv(const struct pmux_table *table, bool header, FILE *out)
{
	pmux_table_print_csv_after(&(struct pmux_table){}, table, header, out);
}
