// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "output/csv.h"
#include "output/fit.h"
#include "output/table.h"
#include "util/alloc.h"

#define FLUSH_BYTES	65536
#define COLUMN_GAP	2

void pmux_table_column(struct pmux_table *table, const char *key, const char *title)
{
	struct pmux_column *column = pmux_array_push(table->columns, table->nr_columns);

	column->key = key ? pmux_strdup(key) : NULL;
	column->title = title ? pmux_strdup(title) : NULL;
}

void pmux_table_free(struct pmux_table *table)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		free(table->columns[i].key);
		free(table->columns[i].title);
	}
	free(table->columns);
	free(table->cells);
	free(table->strings.data);
	*table = (struct pmux_table){};
}

static struct pmux_cell *add_cell(struct pmux_table *table, enum pmux_cell_type type)
{
	struct pmux_cell *cell = pmux_array_push(table->cells, table->nr_cells);

	cell->type = type;
	return cell;
}

void pmux_table_absent(struct pmux_table *table)
{
	add_cell(table, PMUX_CELL_ABSENT);
}

void pmux_table_text(struct pmux_table *table, const char *text)
{
	add_cell(table, text ? PMUX_CELL_TEXT : PMUX_CELL_ABSENT)->text = table->strings.length;
	if (text)
		pmux_buffer_add(&table->strings, text, strlen(text) + 1);
}

void pmux_table_textf(struct pmux_table *table, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);
	pmux_table_text(table, text);
	free(text);
}

void pmux_table_function(struct pmux_table *table, const char *name)
{
	pmux_table_text(table, name);
	table->cells[table->nr_cells - 1].is_function = name;
}

void pmux_table_count(struct pmux_table *table, u64 count)
{
	add_cell(table, PMUX_CELL_COUNT)->number = count;
}

void pmux_table_id(struct pmux_table *table, s64 id)
{
	add_cell(table, PMUX_CELL_ID)->id = id;
}

void pmux_table_address(struct pmux_table *table, u64 address)
{
	add_cell(table, PMUX_CELL_ADDRESS)->number = address;
}

void pmux_table_real(struct pmux_table *table, double value, unsigned int decimals)
{
	struct pmux_cell *cell;

	cell = add_cell(table, isfinite(value) ? PMUX_CELL_REAL : PMUX_CELL_ABSENT);
	cell->real = value;
	cell->decimals = decimals;
}

void pmux_table_percent(struct pmux_table *table, u64 part, u64 whole)
{
	struct pmux_cell *cell = add_cell(table, whole ? PMUX_CELL_PERCENT : PMUX_CELL_ABSENT);

	cell->real = whole ? 100.0 * (double)part / (double)whole : 0;
	cell->decimals = 2;
	cell->colour = pmux_colour_of_percent(cell->real);
}

void pmux_table_bool(struct pmux_table *table, bool value)
{
	add_cell(table, PMUX_CELL_BOOL)->number = value;
}

void pmux_table_copy_cell(struct pmux_table *table, const struct pmux_table *from,
			  const struct pmux_cell *cell)
{
	if (cell->type != PMUX_CELL_TEXT)
		*add_cell(table, cell->type) = *cell;
	else if (cell->is_function)
		pmux_table_function(table, pmux_cell_text(from, cell));
	else
		pmux_table_text(table, pmux_cell_text(from, cell));
}

void pmux_table_colour(struct pmux_table *table, enum pmux_colour colour)
{
	table->cells[table->nr_cells - 1].colour = colour;
}

static json_t *cell_json(const struct pmux_table *table, const struct pmux_cell *cell)
{
	switch (cell->type) {
	case PMUX_CELL_TEXT:
		return pmux_json_text(pmux_cell_text(table, cell));
	case PMUX_CELL_COUNT:
		return pmux_json_count(cell->number);
	case PMUX_CELL_ID:
		return json_integer(cell->id);
	case PMUX_CELL_ADDRESS:
		return pmux_json_address(cell->number);
	case PMUX_CELL_REAL:
	case PMUX_CELL_PERCENT:
		return json_real(cell->real);
	case PMUX_CELL_BOOL:
		return json_boolean(cell->number);
	default:
		return NULL;
	}
}

json_t *pmux_table_json(const struct pmux_table *table)
{
	json_t *rows = json_array();

	for (size_t row = 0; row < pmux_table_rows(table); row++) {
		const struct pmux_cell *cells = pmux_table_cell(table, row, 0);
		json_t *object = json_object();

		for (size_t i = 0; i < table->nr_columns; i++)
			if (table->columns[i].key)
				json_object_set_new(object, table->columns[i].key,
						    cell_json(table, &cells[i]));
		json_array_append_new(rows, object);
	}
	return rows;
}

/* The column's first cell that has a value, if people are shown the column; or NULL. */
static const struct pmux_cell *first_shown(const struct pmux_table *table, size_t column)
{
	for (size_t row = 0; table->columns[column].title && row < pmux_table_rows(table); row++)
		if (pmux_table_cell(table, row, column)->type != PMUX_CELL_ABSENT)
			return pmux_table_cell(table, row, column);
	return NULL;
}

json_t *pmux_table_for_page(const struct pmux_table *table)
{
	static const char * const types[] = {
		[PMUX_CELL_TEXT] = "text", [PMUX_CELL_COUNT] = "count", [PMUX_CELL_ID] = "id",
		[PMUX_CELL_ADDRESS] = "address", [PMUX_CELL_REAL] = "real",
		[PMUX_CELL_PERCENT] = "percent", [PMUX_CELL_BOOL] = "bool",
	};
	json_t *columns = json_array();

	for (size_t i = 0; i < table->nr_columns; i++) {
		const struct pmux_cell *first = first_shown(table, i);
		json_t *values, *colours;

		if (!first)
			continue;
		values = json_array();
		colours = json_array();
		for (size_t row = 0; row < pmux_table_rows(table); row++) {
			const struct pmux_cell *cell = pmux_table_cell(table, row, i);

			json_array_append_new(values, cell_json(table, cell) ?: json_null());
			json_array_append_new(colours, json_integer(cell->colour));
		}
		json_array_append_new(columns, json_pack("{so ss si so so}",
			"title", pmux_json_text(table->columns[i].title),
			"type", types[first->type], "decimals", first->decimals,
			"values", values, "colours", colours));
	}
	return columns;
}

struct layout {
	size_t width;		/* 0: not shown */
	bool right;
};

struct table_out {
	const struct pmux_table *table;
	struct layout *layout;
	char **fitted;			/* for each cell, a shorter name or NULL */
	struct pmux_buffer value;
	struct pmux_buffer lines;
	size_t pending_spaces;		/* spaces that are written only if something follows them */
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
static size_t format_title(struct table_out *printer, size_t column)
{
	printer->value.length = 0;
	pmux_buffer_text(&printer->value, printer->table->columns[column].title);
	return width_of(&printer->value);
}

static size_t format_cell(struct table_out *printer, const struct pmux_cell *cell)
{
	const char *fitted = printer->fitted[cell - printer->table->cells];
	struct pmux_buffer *value = &printer->value;

	value->length = 0;
	if (cell->type == PMUX_CELL_TEXT)
		pmux_buffer_text(value, fitted ?: pmux_cell_text(printer->table, cell));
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

static struct layout measure(struct table_out *printer, size_t column, size_t rows)
{
	const struct pmux_table *table = printer->table;
	struct layout layout = {};

	if (!table->columns[column].title)
		return layout;
	for (size_t row = 0; row < rows; row++) {
		const struct pmux_cell *cell = pmux_table_cell(table, row, column);
		size_t width = format_cell(printer, cell);

		layout.width = MAX(layout.width, MIN(width, PMUX_WIDEST_COLUMN));
		layout.right |= width && cell->type != PMUX_CELL_TEXT &&
				cell->type != PMUX_CELL_BOOL;
	}
	if (!table->no_header && (layout.width || !rows)) {
		size_t width = format_title(printer, column);

		layout.width = MAX(layout.width, width);
	}
	return layout;
}

static void add_value(struct table_out *printer, const struct layout *layout, size_t width,
		      enum pmux_colour colour)
{
	size_t padding = layout->width - MIN(width, layout->width);
	bool coloured = printer->coloured && colour != PMUX_PLAIN;
	struct pmux_buffer *lines = &printer->lines;

	printer->pending_spaces += layout->right ? padding : 0;
	if (printer->value.length) {
		pmux_buffer_spaces(lines, printer->pending_spaces);
		printer->pending_spaces = 0;
		pmux_buffer_puts(lines, coloured ? pmux_colour_code(colour) : "");
		pmux_buffer_add(lines, printer->value.data, printer->value.length);
		pmux_buffer_puts(lines, coloured ? pmux_colour_code(PMUX_PLAIN) : "");
	}
	printer->pending_spaces += COLUMN_GAP + (layout->right ? 0 : padding);
}

/* With no @cells, the header. */
static void add_row(struct table_out *printer, const struct pmux_cell *cells)
{
	printer->pending_spaces = printer->table->indent;
	for (size_t i = 0; i < printer->table->nr_columns; i++) {
		const struct layout *layout = &printer->layout[i];

		if (!layout->width)
			continue;
		if (cells)
			add_value(printer, layout, format_cell(printer, &cells[i]),
				  cells[i].colour);
		else
			add_value(printer, layout, format_title(printer, i), PMUX_BOLD);
	}
	pmux_buffer_putc(&printer->lines, '\n');
}

static char **fit_functions(const struct pmux_table *table, size_t cells)
{
	const char **names = pmux_calloc(cells, sizeof(*names));
	char **fitted;

	for (size_t i = 0; i < cells; i++)
		if (table->cells[i].is_function)
			names[i] = pmux_cell_text(table, &table->cells[i]);
	fitted = pmux_fit_names(names, cells, PMUX_WIDEST_COLUMN);
	free(names);
	return fitted;
}

void pmux_table_print(const struct pmux_table *table, FILE *out)
{
	size_t rows = MIN(pmux_table_rows(table), table->row_limit ?: SIZE_MAX);
	struct table_out printer = {
		.table = table,
		.layout = pmux_calloc(table->nr_columns, sizeof(*printer.layout)),
		.fitted = fit_functions(table, rows * table->nr_columns),
		.grouped = isatty(fileno(out)),
		.coloured = pmux_terminal_has_colour(out),
	};

	for (size_t i = 0; i < table->nr_columns; i++)
		printer.layout[i] = measure(&printer, i, rows);
	if (!table->no_header)
		add_row(&printer, NULL);
	for (size_t row = 0; row < rows; row++) {
		add_row(&printer, pmux_table_cell(table, row, 0));
		if (printer.lines.length > FLUSH_BYTES)
			pmux_buffer_flush(&printer.lines, out);
	}
	pmux_buffer_flush(&printer.lines, out);
	if (rows < pmux_table_rows(table))
		pmux_print_line(out, PMUX_DIM, "%*s... and %zu more", table->indent, "",
				pmux_table_rows(table) - rows);
	for (size_t i = 0; i < rows * table->nr_columns; i++)
		free(printer.fitted[i]);
	free(printer.fitted);
	free(printer.layout);
	free(printer.value.data);
	free(printer.lines.data);
}

static void add_csv_cell(struct pmux_csv *csv, const struct pmux_table *table,
			 const struct pmux_cell *cell)
{
	char real[32];

	if (cell->type == PMUX_CELL_TEXT)
		pmux_csv_text(csv, pmux_cell_text(table, cell));
	else if (is_real(cell))
		pmux_buffer_add(pmux_csv_field(csv), real,
				snprintf(real, sizeof(real), "%.12g", cell->real));
	else
		format_plain(pmux_csv_field(csv), cell);
}

/* With no @cells, the columns' keys. */
static void add_csv_fields(struct pmux_csv *csv, const struct pmux_table *table,
			   const struct pmux_cell *cells)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].key)
			continue;
		if (cells)
			add_csv_cell(csv, table, &cells[i]);
		else
			pmux_csv_text(csv, table->columns[i].key);
	}
}

static void add_csv_row(struct pmux_buffer *lines, const struct pmux_table *first,
			const struct pmux_table *table, const struct pmux_cell *cells)
{
	struct pmux_csv csv = { .out = lines };

	add_csv_fields(&csv, first, cells ? first->cells : NULL);
	add_csv_fields(&csv, table, cells);
	pmux_csv_end_row(&csv);
}

void pmux_table_print_csv_after(const struct pmux_table *first, const struct pmux_table *table,
				bool header, FILE *out)
{
	struct pmux_buffer lines = {};

	if (header)
		add_csv_row(&lines, first, table, NULL);
	for (size_t row = 0; row < pmux_table_rows(table); row++) {
		add_csv_row(&lines, first, table, pmux_table_cell(table, row, 0));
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

void pmux_table_write(const struct pmux_table *table, enum pmux_format format, FILE *out)
{
	if (format == PMUX_FORMAT_JSON)
		pmux_json_print(pmux_table_json(table), out);
	else if (format == PMUX_FORMAT_CSV)
		pmux_table_print_csv(table, true, out);
	else
		pmux_table_print(table, out);
}
