/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbered tables of strings, objects, functions and locations, as profile formats have them.
 * They outlive the recordings that fill them, and what several recordings share has one number.
 */
#ifndef PMUX_EXPORT_CODE_H
#define PMUX_EXPORT_CODE_H

#include <jansson.h>

#include "profile/resolve.h"
#include "util/hashmap.h"

#define PMUX_NONE SIZE_MAX

/* A name or a path is the number of a string. String 0 is empty, and stands for an unknown one. */
struct pmux_object {
	size_t name, path, build_id;
	bool kernel;
	bool absolute;			/* its addresses are those of the run, and not of a file */
	bool has_names, has_lines;	/* for any of its locations */
	u64 base;			/* as pmux_dso_base() */
	u64 bias;			/* an address, less this, is an offset in the file */
	u64 lowest, highest;		/* of its locations */
};

struct pmux_function {
	size_t object;			/* or PMUX_NONE */
	size_t name, raw_name, file;
};

struct pmux_line {
	size_t function;
	unsigned int number;		/* or 0 */
};

struct pmux_location {
	size_t object;			/* or PMUX_NONE */
	u64 address;			/* as nm and objdump count */
	u64 symbol_start, symbol_size;	/* both 0 with no symbol */
	struct pmux_line *lines;	/* inlined functions, innermost first, and then the symbol's */
	size_t nr_lines;
};

struct pmux_code {
	json_t *strings;		/* an array */
	struct pmux_object *objects;
	struct pmux_function *functions;
	struct pmux_location *locations;
	size_t nr_objects, nr_functions, nr_locations;
	bool inlined;			/* locations have lines for inlined functions */

	json_t *string_numbers;
	struct pmux_hashmap object_numbers, function_numbers, location_numbers;
};

void pmux_code_init(struct pmux_code *code, bool inlined);
void pmux_code_free(struct pmux_code *code);

/* The number of foreign @text, which may be NULL. */
size_t pmux_code_string(struct pmux_code *code, const char *text);
/* The number of the location at @offset of @function's dso. */
size_t pmux_code_location(struct pmux_code *code, const struct pmux_sym *function, u64 offset);

static inline const char *pmux_code_text(const struct pmux_code *code, size_t string)
{
	return json_string_value(json_array_get(code->strings, string));
}

#endif
