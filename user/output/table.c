// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "output/table.h"
#include "util/alloc.h"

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

void pmux_table_write(const struct pmux_table *table, enum pmux_format format, FILE *out)
{
	if (format == PMUX_FORMAT_JSON)
		pmux_json_print(pmux_table_json(table), out);
	else if (format == PMUX_FORMAT_CSV)
		pmux_table_print_csv(table, true, out);
	else
		pmux_table_print(table, out);
}
