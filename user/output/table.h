/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One table for text, CSV, JSON and HTML. Start from a zeroed struct, add the
 * columns, then add cells from left to right, row after row:
 *
 *	struct pmux_table table = {};
 *
 *	pmux_table_column(&table, "samples", "Samples");
 *	pmux_table_column(&table, "sym", "Symbol");
 *	pmux_table_count(&table, 12);
 *	pmux_table_text(&table, name);
 *	pmux_table_print(&table, stdout);
 *	pmux_table_free(&table);
 *
 * Text is copied, and may be foreign: each format makes it harmless.
 */
#ifndef PMUX_OUTPUT_TABLE_H
#define PMUX_OUTPUT_TABLE_H

#include "output/json.h"
#include "output/terminal.h"
#include "util/buffer.h"

/* Names are shortened to this. Other text that is wider does not widen its column. */
#define PMUX_WIDEST_COLUMN 72

enum pmux_format {
	PMUX_FORMAT_TEXT,
	PMUX_FORMAT_CSV,
	PMUX_FORMAT_JSON,
};

struct pmux_column {
	char *key;		/* in JSON and CSV; NULL leaves the column out of them */
	char *title;		/* for people; NULL leaves the column out of text and HTML */
};

enum pmux_cell_type {
	PMUX_CELL_ABSENT,
	PMUX_CELL_TEXT,
	PMUX_CELL_COUNT,
	PMUX_CELL_ID,
	PMUX_CELL_ADDRESS,
	PMUX_CELL_REAL,
	PMUX_CELL_PERCENT,
	PMUX_CELL_BOOL,
};

struct pmux_cell {
	union {
		u64 number;
		s64 id;
		double real;
		size_t text;	/* an offset in the table's strings */
	};
	u8 type;		/* enum pmux_cell_type */
	u8 colour;		/* enum pmux_colour */
	u8 decimals;
	bool is_function;
};

struct pmux_table {
	/* Text only, and the caller's to set. */
	size_t row_limit;	/* 0: every row */
	unsigned int indent;
	bool no_header;

	struct pmux_column *columns;
	size_t nr_columns;
	struct pmux_cell *cells;
	size_t nr_cells;
	struct pmux_buffer strings;
};

void pmux_table_column(struct pmux_table *table, const char *key, const char *title);
void pmux_table_free(struct pmux_table *table);

/* Blank in text and CSV, left out of JSON. */
void pmux_table_absent(struct pmux_table *table);
/* NULL is absent. */
void pmux_table_text(struct pmux_table *table, const char *text);
__printf(2, 3) void pmux_table_textf(struct pmux_table *table, const char *format, ...);
/* A function's name. It is text, which pmux_table_print() shortens if it is too long. */
void pmux_table_function(struct pmux_table *table, const char *name);
/* Digits are grouped on a terminal. */
void pmux_table_count(struct pmux_table *table, u64 count);
/* A number that names something, such as a pid or a CPU: never grouped. */
void pmux_table_id(struct pmux_table *table, s64 id);
/* A lower-case "0x" string in every format. */
void pmux_table_address(struct pmux_table *table, u64 address);
/* @decimals is for text; CSV and JSON get 12 digits. What is not finite is absent. */
void pmux_table_real(struct pmux_table *table, double value, unsigned int decimals);
/* 100 * @part / @whole, or absent if @whole is 0. Large shares are coloured. */
void pmux_table_percent(struct pmux_table *table, u64 part, u64 whole);
void pmux_table_bool(struct pmux_table *table, bool value);
/* A cell of the table @from. */
void pmux_table_copy_cell(struct pmux_table *table, const struct pmux_table *from,
			  const struct pmux_cell *cell);
/* Colour the cell that was added last. */
void pmux_table_colour(struct pmux_table *table, enum pmux_colour colour);

static inline size_t pmux_table_rows(const struct pmux_table *table)
{
	return table->nr_columns ? table->nr_cells / table->nr_columns : 0;
}

static inline const struct pmux_cell *pmux_table_cell(const struct pmux_table *table, size_t row,
						      size_t column)
{
	return &table->cells[row * table->nr_columns + column];
}

static inline const char *pmux_cell_text(const struct pmux_table *table,
					 const struct pmux_cell *cell)
{
	return table->strings.data + cell->text;
}

/* Aligned columns. One with no value in any row is left out. */
void pmux_table_print(const struct pmux_table *table, FILE *out);
/* @header: begin with the line of keys. */
void pmux_table_print_csv(const struct pmux_table *table, bool header, FILE *out);
/* The same, each line beginning with the one row of @first. */
void pmux_table_print_csv_after(const struct pmux_table *first, const struct pmux_table *table,
				bool header, FILE *out);
/* An array with an object for each row. */
json_t *pmux_table_json(const struct pmux_table *table);
/* What a web page draws: columns, each with "title", "type", "decimals", "values", "colours". */
json_t *pmux_table_for_page(const struct pmux_table *table);
/* The table alone, in any of the three. */
void pmux_table_write(const struct pmux_table *table, enum pmux_format format, FILE *out);

#endif
