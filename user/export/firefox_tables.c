// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>

#include "export/firefox_tables.h"
#include "output/json.h"
#include "util/alloc.h"

#define RESOURCE_LIBRARY	1
#define GUID_DIGITS		32
#define KEY_WORDS		3	/* of a row, at most */

/* The format wants a grey one for a default. Those named by a string follow. */
enum { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL, FIXED_CATEGORIES };

/* A table, and the number of the row that each key has. */
struct table {
	json_t *json;
	struct pmux_hashmap rows;
};

struct pmux_firefox_tables {
	const struct pmux_stacks *stacks;
	const struct pmux_code *code;
	struct table stack, frame, func, symbol, source;
	struct pmux_hashmap categories;
	size_t *stack_of_node;
};

json_t *pmux_firefox_table(const char *const *columns)
{
	json_t *table = json_object();

	for (; *columns; columns++)
		json_object_set_new(table, *columns, json_array());
	json_object_set_new(table, "length", json_integer(0));
	return table;
}

size_t pmux_firefox_add_row(json_t *table, json_t *row)
{
	json_t *length = json_object_get(table, "length"), *value;
	json_int_t number = json_integer_value(length);
	void *column = json_object_iter(table);
	size_t i;

	json_array_foreach(row, i, value) {
		json_array_append(json_object_iter_value(column), value);
		column = json_object_iter_next(table, column);
	}
	json_decref(row);
	json_integer_set(length, number + 1);
	return number;
}

static void init_table(struct table *table, const char *const *columns)
{
	table->json = pmux_firefox_table(columns);
	pmux_hashmap_init(&table->rows, KEY_WORDS, 0);
}

/* Give the row of @key. If that is new, the caller must add it. */
static bool is_new(struct table *table, const u64 *key, size_t *row)
{
	size_t count = table->rows.count;

	*row = pmux_hashmap_number(&table->rows, key, KEY_WORDS);
	return *row == count;
}

static json_t *finish_table(struct table *table)
{
	pmux_hashmap_free(&table->rows);
	return table->json;
}

static json_t *index_or_null(size_t index)
{
	return index == PMUX_NONE ? json_null() : pmux_json_count(index);
}

static size_t source_of(struct pmux_firefox_tables *tables, size_t file)
{
	size_t row = PMUX_NONE;

	if (file && is_new(&tables->source, (u64[]){ file, 0, 0 }, &row))
		pmux_firefox_add_row(tables->source.json, json_pack("[no]", pmux_json_count(file)));
	return row;
}

/*
 * The viewer's call tree would split a function that had a row for each of its files. So it has
 * the first file that is known, and *@has_file tells whether that is the file of @function.
 */
static size_t func_of(struct pmux_firefox_tables *tables, const struct pmux_function *function,
		      bool *has_file)
{
	size_t row, source = source_of(tables, function->file);
	json_t *sources = json_object_get(tables->func.json, "source");

	if (is_new(&tables->func, (u64[]){ function->object, function->name, 0 }, &row))
		pmux_firefox_add_row(tables->func.json,
				     json_pack("[obbInnn]", pmux_json_count(function->name), false, false,
					       function->object == PMUX_NONE ?
					       (json_int_t)-1 : (json_int_t)function->object));
	if (json_is_null(json_array_get(sources, row)))
		json_array_set_new(sources, row, index_or_null(source));
	*has_file = source != PMUX_NONE &&
		    json_integer_value(json_array_get(sources, row)) == (json_int_t)source;
	return row;
}

/* The format has 31 bits for an address, which it counts from the start of a library; or -1. */
static json_int_t relative_address(const struct pmux_code *code, size_t object, u64 address)
{
	if (object == PMUX_NONE || code->objects[object].absolute)
		return -1;
	address -= code->objects[object].base;
	return address > INT32_MAX ? -1 : (json_int_t)address;
}

static size_t symbol_of(struct pmux_firefox_tables *tables, const struct pmux_location *location)
{
	const struct pmux_code *code = tables->code;
	json_int_t address = relative_address(code, location->object, location->symbol_start);
	size_t name = code->functions[location->lines[location->nr_lines - 1].function].name;
	size_t row = PMUX_NONE;

	if (location->symbol_size && address >= 0 &&
	    is_new(&tables->symbol, (u64[]){ location->object, address, 0 }, &row))
		pmux_firefox_add_row(tables->symbol.json,
				     json_pack("[oIoo]", pmux_json_count(location->object), address,
					       pmux_json_count(name),
					       pmux_json_count(location->symbol_size)));
	return row;
}

static size_t frame_of(struct pmux_firefox_tables *tables, size_t number, size_t depth,
		       size_t category)
{
	const struct pmux_code *code = tables->code;
	const struct pmux_location *location = &code->locations[number];
	const struct pmux_line *line = &location->lines[location->nr_lines - 1 - depth];
	size_t row, func;
	bool has_file;

	if (!is_new(&tables->frame, (u64[]){ number, depth, category }, &row))
		return row;
	func = func_of(tables, &code->functions[line->function], &has_file);
	return pmux_firefox_add_row(tables->frame.json,
				    json_pack("[Iooiooion]",
					      relative_address(code, location->object, location->address),
					      pmux_json_count(depth), pmux_json_count(category), 0,
					      pmux_json_count(func),
					      index_or_null(symbol_of(tables, location)), 0,
					      index_or_null(has_file && line->number ? line->number :
										       PMUX_NONE)));
}

static size_t category_of_code(const struct pmux_code *code, const struct pmux_location *location)
{
	if (location->object == PMUX_NONE)
		return CATEGORY_OTHER;
	return code->objects[location->object].kernel ? CATEGORY_KERNEL : CATEGORY_USER;
}

/* A node becomes a row for its symbol, and then one for each function that is inlined there. */
static size_t add_stack(struct pmux_firefox_tables *tables, size_t number, size_t last_category)
{
	const struct pmux_stack_node *node = pmux_stack_node(tables->stacks, number);
	const struct pmux_location *location = &tables->code->locations[node->location];
	size_t row = node->parent == PMUX_NONE ? PMUX_NONE : tables->stack_of_node[node->parent];

	for (size_t depth = 0; depth < location->nr_lines; depth++) {
		size_t category = depth + 1 == location->nr_lines && last_category ?
				  last_category : category_of_code(tables->code, location);
		size_t frame = frame_of(tables, node->location, depth, category), prefix = row;

		if (is_new(&tables->stack, (u64[]){ prefix, frame, 0 }, &row))
			pmux_firefox_add_row(tables->stack.json,
					     json_pack("[oo]", pmux_json_count(frame),
						       index_or_null(prefix)));
	}
	return row;
}

struct pmux_firefox_tables *pmux_firefox_tables_new(struct pmux_stacks *stacks)
{
	struct pmux_firefox_tables *tables = pmux_calloc(1, sizeof(*tables));

	tables->stacks = stacks;
	tables->code = &stacks->code;
	init_table(&tables->stack, (const char *[]){ "frame", "prefix", NULL });
	init_table(&tables->frame, (const char *[]){
		"address", "inlineDepth", "category", "subcategory", "func", "nativeSymbol",
		"innerWindowID", "line", "column", NULL });
	init_table(&tables->func, (const char *[]){
		"name", "isJS", "relevantForJS", "resource", "source", "lineNumber", "columnNumber",
		NULL });
	init_table(&tables->symbol,
		   (const char *[]){ "libIndex", "address", "name", "functionSize", NULL });
	init_table(&tables->source, (const char *[]){ "uuid", "filename", NULL });
	pmux_hashmap_init(&tables->categories, 1, 0);

	tables->stack_of_node = pmux_calloc(stacks->nodes.count, sizeof(*tables->stack_of_node));
	for (size_t i = 0; i < stacks->nodes.count; i++)
		tables->stack_of_node[i] = add_stack(tables, i, 0);
	return tables;
}

size_t pmux_firefox_stack(struct pmux_firefox_tables *tables, size_t node, size_t category)
{
	if (!category)
		return tables->stack_of_node[node];
	return add_stack(tables, node, FIXED_CATEGORIES +
			 pmux_hashmap_number(&tables->categories, (u64[]){ category }, 1));
}

static void add_category(json_t *list, const char *name, const char *color)
{
	json_array_append_new(list, json_pack("{sssss[s]}", "name", name, "color", color,
					      "subcategories", "Other"));
}

static json_t *categories_json(const struct pmux_firefox_tables *tables)
{
	static const char *const colors[] = {
		"blue", "green", "purple", "red", "lightblue", "brown", "magenta", "lightred",
	};
	json_t *list = json_array();

	add_category(list, "Other", "grey");
	add_category(list, "User", "yellow");
	add_category(list, "Kernel", "orange");
	for (size_t i = 0; i < tables->categories.count; i++)
		add_category(list, pmux_code_text(tables->code, *pmux_hashmap_key(&tables->categories, i)),
			     colors[i % ARRAY_SIZE(colors)]);
	return list;
}

/*
 * Symbol servers know a file by its Breakpad id: the first 16 bytes of the build id as a GUID,
 * whose first three fields are little-endian, and then a 0.
 */
static json_t *breakpad_id(const char *build_id)
{
	static const u8 order[GUID_DIGITS / 2] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	size_t length = strlen(build_id);
	char id[GUID_DIGITS + 1];

	memset(id, '0', sizeof(id));
	for (size_t i = 0; i < GUID_DIGITS; i++) {
		size_t digit = (size_t)order[i / 2] * 2 + i % 2;

		if (digit < length)
			id[i] = (char)toupper(build_id[digit]);
	}
	return json_stringn(id, length ? sizeof(id) : 0);
}

static json_t *library_json(const struct pmux_stacks *stacks, const struct pmux_object *object)
{
	const char *name = pmux_code_text(&stacks->code, object->name);
	const char *path = pmux_code_text(&stacks->code, object->path);
	const char *build_id = pmux_code_text(&stacks->code, object->build_id);

	return json_pack("{sssssssssssoss?}", "arch", pmux_code_text(&stacks->code, stacks->arch),
			 "name", name, "path", path, "debugName", name, "debugPath", path,
			 "breakpadId", breakpad_id(build_id), "codeId", *build_id ? build_id : NULL);
}

void pmux_firefox_tables_finish(struct pmux_firefox_tables *tables, json_t *profile)
{
	json_t *resources = pmux_firefox_table((const char *[]){ "lib", "name", "host", "type", NULL });
	const struct pmux_code *code = tables->code;
	json_t *libraries = json_array();

	for (size_t i = 0; i < code->nr_objects; i++) {
		json_array_append_new(libraries, library_json(tables->stacks, &code->objects[i]));
		pmux_firefox_add_row(resources, json_pack("[ooni]", pmux_json_count(i),
							  pmux_json_count(code->objects[i].name),
							  RESOURCE_LIBRARY));
	}
	json_object_set_new(json_object_get(profile, "meta"), "categories", categories_json(tables));
	json_object_set_new(profile, "libs", libraries);
	json_object_set_new(profile, "shared",
			    json_pack("{sososososososO}", "stackTable", finish_table(&tables->stack),
				      "frameTable", finish_table(&tables->frame),
				      "funcTable", finish_table(&tables->func),
				      "nativeSymbols", finish_table(&tables->symbol),
				      "sources", finish_table(&tables->source),
				      "resourceTable", resources, "stringArray", code->strings));
	pmux_hashmap_free(&tables->categories);
	free(tables->stack_of_node);
	free(tables);
}
