// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "elf/elf_file.h"
#include "export/code.h"
#include "output/json.h"
#include "symbols/srcline.h"
#include "util/alloc.h"

#define MAX_SOURCE_FRAMES 128

void pmux_code_init(struct pmux_code *code, bool inlined)
{
	*code = (struct pmux_code){
		.strings = json_pack("[s]", ""),
		.string_numbers = json_object(),
		.inlined = inlined,
	};
	pmux_hashmap_init(&code->object_numbers, 3, 0);
	pmux_hashmap_init(&code->function_numbers, 3, 0);
	pmux_hashmap_init(&code->location_numbers, 3, 0);
}

void pmux_code_free(struct pmux_code *code)
{
	pmux_array_for_each(location, code->locations, code->nr_locations)
		free(location->lines);
	free(code->locations);
	free(code->functions);
	free(code->objects);
	json_decref(code->strings);
	json_decref(code->string_numbers);
	pmux_hashmap_free(&code->object_numbers);
	pmux_hashmap_free(&code->function_numbers);
	pmux_hashmap_free(&code->location_numbers);
}

size_t pmux_code_string(struct pmux_code *code, const char *text)
{
	size_t number = json_array_size(code->strings);
	const json_t *known;

	if (!text || !*text)
		return 0;
	known = json_object_get(code->string_numbers, text);
	if (known)
		return json_integer_value(known);
	json_array_append_new(code->strings, pmux_json_text(text));
	json_object_set_new_nocheck(code->string_numbers, text, pmux_json_count(number));
	return number;
}

/* A stamp is no build id to any other tool. */
static size_t build_id_of(struct pmux_code *code, const struct pmux_mapped_file *file)
{
	size_t number;
	char *text;

	if (!file->build_id_size || pmux_build_id_is_stamp(file->build_id, file->build_id_size))
		return 0;
	text = pmux_build_id_format(file->build_id, file->build_id_size);
	number = pmux_code_string(code, text);
	free(text);
	return number;
}

static size_t object_of(struct pmux_code *code, struct pmux_dso *dso, u64 offset)
{
	bool absolute = pmux_dso_is_absolute(dso);
	size_t name = pmux_code_string(code, pmux_dso_name(dso));
	size_t path = absolute ? name : pmux_code_string(code, pmux_dso_path(dso));
	size_t build_id = build_id_of(code, pmux_dso_mapped_file(dso));
	u64 address = pmux_dso_address(dso, offset);
	size_t number = pmux_hashmap_number(&code->object_numbers,
					    (u64[]){ path, build_id, address - offset }, 3);
	struct pmux_object *object;

	if (number == code->nr_objects)
		*pmux_array_push(code->objects, code->nr_objects) = (struct pmux_object){
			.name = name,
			.path = path,
			.build_id = build_id,
			.kernel = pmux_dso_is_kernel(dso),
			.absolute = absolute,
			.base = pmux_dso_base(dso),
			.bias = address - offset,
			.lowest = address,
		};
	object = &code->objects[number];
	object->lowest = MIN(object->lowest, address);
	object->highest = MAX(object->highest, address);
	return number;
}

static struct pmux_line line_of(struct pmux_code *code, size_t object, const char *name,
				const char *raw_name, const struct pmux_source_frame *source)
{
	struct pmux_function function = {
		.object = object,
		.name = pmux_code_string(code, name),
		.raw_name = pmux_code_string(code, raw_name),
		.file = pmux_code_string(code, source->file),
	};
	size_t number = pmux_hashmap_number(&code->function_numbers,
					    (u64[]){ object, function.name, function.file }, 3);

	if (number == code->nr_functions)
		*pmux_array_push(code->functions, code->nr_functions) = function;
	/* An inlined function has no symbol, but its copy that was not inlined has. */
	if (function.raw_name)
		code->functions[number].raw_name = function.raw_name;
	return (struct pmux_line){ number, source->line };
}

static void find_lines(struct pmux_code *code, struct pmux_location *location,
		       const struct pmux_sym *function, u64 offset)
{
	struct pmux_source_frame frames[MAX_SOURCE_FRAMES];
	size_t count = 0, inlined;

	frames[0] = (struct pmux_source_frame){};
	if (function->dso) {
		count = pmux_dso_source(function->dso, offset, frames, ARRAY_SIZE(frames));
		code->objects[location->object].has_lines |= count;
		code->objects[location->object].has_names |= !!function->symbol;
	}
	count = count ?: 1;
	inlined = code->inlined ? count - 1 : 0;
	location->nr_lines = inlined + 1;
	location->lines = pmux_calloc(location->nr_lines, sizeof(*location->lines));
	for (size_t i = 0; i < inlined; i++)
		location->lines[i] = line_of(code, location->object,
					     frames[i].function ?: PMUX_UNKNOWN, NULL, &frames[i]);
	location->lines[inlined] = line_of(code, location->object, function->name,
					   function->symbol ? function->symbol->raw_name : NULL,
					   &frames[count - 1]);
}

size_t pmux_code_location(struct pmux_code *code, const struct pmux_sym *function, u64 offset)
{
	size_t object = function->dso ? object_of(code, function->dso, offset) : PMUX_NONE;
	/* In the kernel or a JIT, an address can be in another function in the next recording. */
	u64 key[] = { object, offset, pmux_code_string(code, function->name) };
	size_t number = pmux_hashmap_number(&code->location_numbers, key, ARRAY_SIZE(key));
	struct pmux_location *location;

	if (number < code->nr_locations)
		return number;
	location = pmux_array_push(code->locations, code->nr_locations);
	location->object = object;
	location->address = function->dso ? pmux_dso_address(function->dso, offset) : offset;
	if (function->symbol) {
		location->symbol_start = function->symbol->start;
		location->symbol_size = function->symbol->size;
	}
	find_lines(code, location, function, offset);
	return number;
}
