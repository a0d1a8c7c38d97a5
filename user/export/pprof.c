// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "export/pprof.h"
#include "util/alloc.h"

/* The numbers of each message's fields. An id is one more than a number of ours, since 0 is none. */
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
	PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
	PROFILE_COMMENT, PROFILE_DEFAULT_SAMPLE_TYPE,
};

enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER, LABEL_UNIT };
enum {
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINED,
};

enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

enum wire_type { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

#define PAGE_BYTES 4096

/* A sample has one value for each of these. */
struct column {
	size_t name, unit;
	size_t event;			/* or PMUX_NONE for all */
	size_t sum;			/* its offset in struct pmux_leaf */
};

struct writer {
	struct pmux_stacks *stacks;
	struct pmux_code *code;
	struct pmux_buffer *out;
	struct pmux_buffer message, inner;	/* a field of the profile, and one of that */
	struct column *columns;
	size_t nr_columns;
	size_t label_keys[PMUX_MAX_LABELS];
	size_t latency, cycles;		/* those words */
};

static void put_varint(struct pmux_buffer *to, u64 value)
{
	for (; value > 0x7f; value >>= 7)
		pmux_buffer_putc(to, (char)(value | 0x80));
	pmux_buffer_putc(to, (char)value);
}

/* A field that is left out reads as 0. */
static void put_number(struct pmux_buffer *to, unsigned int field, u64 value)
{
	if (!value)
		return;
	put_varint(to, field << 3 | WIRE_NUMBER);
	put_varint(to, value);
}

static void put_bytes(struct pmux_buffer *to, unsigned int field, const char *bytes, size_t length)
{
	put_varint(to, field << 3 | WIRE_BYTES);
	put_varint(to, length);
	if (length)
		pmux_buffer_add(to, bytes, length);
}

/* @message is left empty, for the next. */
static void put_message(struct pmux_buffer *to, unsigned int field, struct pmux_buffer *message)
{
	put_bytes(to, field, message->data, message->length);
	message->length = 0;
}

/* The number of @text, which is freed. */
static size_t take_string(struct pmux_code *code, char *text)
{
	size_t number = pmux_code_string(code, text);

	free(text);
	return number;
}

static void add_column(struct writer *writer, char *name, const char *unit, size_t event, size_t sum)
{
	*pmux_array_push(writer->columns, writer->nr_columns) = (struct column){
		take_string(writer->code, name), pmux_code_string(writer->code, unit), event, sum,
	};
}

/* A latency has a column if any sample has it. */
static void add_latency(struct writer *writer, const char *name, size_t sum)
{
	const struct pmux_leaves *leaves = writer->stacks->leaves;

	for (size_t i = 0; i < leaves->map.count; i++) {
		if (((const u64 *)pmux_leaf_at(leaves, i))[sum / sizeof(u64)]) {
			add_column(writer, pmux_strdup(name), "cycles", PMUX_NONE, sum);
			return;
		}
	}
}

static void choose_columns(struct writer *writer)
{
	const struct pmux_stacks *stacks = writer->stacks;

	for (size_t i = 0; i < stacks->nr_events; i++) {
		const struct pmux_stacks_event *event = &stacks->events[i];

		add_column(writer, pmux_strdup(event->first.name),
			   event->counts_nanoseconds ? "nanoseconds" : "count", i,
			   offsetof(struct pmux_leaf, period));
		if (event->has_samples && !event->first.spe)
			add_column(writer, pmux_format("%s_samples", event->first.name), "count", i,
				   offsetof(struct pmux_leaf, samples));
	}
	add_latency(writer, "latency", offsetof(struct pmux_leaf, latency));
	add_latency(writer, "issue_latency", offsetof(struct pmux_leaf, issue));
	add_latency(writer, "translation_latency", offsetof(struct pmux_leaf, translation));
}

static void put_type(struct writer *writer, unsigned int field, const struct column *column)
{
	put_number(&writer->message, TYPE_NAME, column->name);
	put_number(&writer->message, TYPE_UNIT, column->unit);
	put_message(writer->out, field, &writer->message);
}

/* The first column is the default, and its event gives the profile its period. */
static void put_types(struct writer *writer)
{
	for (size_t i = 0; i < writer->nr_columns; i++) {
		const struct column *column = &writer->columns[i];

		put_type(writer, PROFILE_SAMPLE_TYPE, column);
		if (i)
			continue;
		put_type(writer, PROFILE_PERIOD_TYPE, column);
		put_number(writer->out, PROFILE_PERIOD, writer->stacks->events[column->event].period);
		put_number(writer->out, PROFILE_DEFAULT_SAMPLE_TYPE, column->name);
	}
}

static void put_label(struct writer *writer, size_t key, unsigned int field, u64 value, size_t unit)
{
	put_number(&writer->inner, LABEL_KEY, key);
	put_number(&writer->inner, field, value);
	put_number(&writer->inner, LABEL_UNIT, unit);
	put_message(&writer->message, SAMPLE_LABEL, &writer->inner);
}

static void put_labels(struct writer *writer, const struct pmux_leaf *leaf)
{
	const struct pmux_sort *labels = &writer->stacks->leaves->options.labels;

	for (unsigned int i = 0; i < labels->count; i++) {
		size_t key = writer->label_keys[i];
		u64 value = leaf->labels[i];

		/* pprof takes a number with no unit to be in units of its key, and drops it if it is 0. */
		if (labels->keys[i]->kind == PMUX_KEY_ID && value != PMUX_NO_VALUE)
			put_label(writer, key, LABEL_NUMBER, value, value ? 0 : key);
		else if (labels->keys[i]->kind != PMUX_KEY_ID && value)
			put_label(writer, key, LABEL_STRING, value, 0);
	}
	if (leaf->least_latency)
		put_label(writer, writer->latency, LABEL_NUMBER, leaf->least_latency, writer->cycles);
}

static void put_sample(struct writer *writer, const struct pmux_leaf *leaf)
{
	for (size_t node = leaf->node; node != PMUX_NONE;
	     node = pmux_stack_node(writer->stacks, node)->parent)
		put_varint(&writer->inner, pmux_stack_node(writer->stacks, node)->location + 1);
	put_message(&writer->message, SAMPLE_LOCATION, &writer->inner);

	pmux_array_for_each(column, writer->columns, writer->nr_columns)
		put_varint(&writer->inner, column->event == PMUX_NONE || column->event == leaf->event ?
					   ((const u64 *)leaf)[column->sum / sizeof(u64)] : 0);
	put_message(&writer->message, SAMPLE_VALUE, &writer->inner);

	put_labels(writer, leaf);
	put_message(writer->out, PROFILE_SAMPLE, &writer->message);
}

/* A file is mapped where it was linked, so that all processes and recordings agree. */
static void put_mapping(struct writer *writer, size_t number)
{
	const struct pmux_object *object = &writer->code->objects[number];
	u64 start = object->lowest & -(u64)PAGE_BYTES;
	struct pmux_buffer *to = &writer->message;

	put_number(to, MAPPING_ID, number + 1);
	put_number(to, MAPPING_START, start);
	put_number(to, MAPPING_LIMIT, (object->highest | (PAGE_BYTES - 1)) + 1);
	put_number(to, MAPPING_OFFSET, object->absolute ? 0 : start - object->bias);
	put_number(to, MAPPING_FILE, object->path);
	put_number(to, MAPPING_BUILD_ID, object->build_id);
	/* Without these, the reader looks for the names itself. */
	put_number(to, MAPPING_HAS_FUNCTIONS, object->has_names);
	put_number(to, MAPPING_HAS_FILES, object->has_lines);
	put_number(to, MAPPING_HAS_LINES, object->has_lines);
	put_number(to, MAPPING_HAS_INLINED, object->has_lines && writer->code->inlined);
	put_message(writer->out, PROFILE_MAPPING, to);
}

/* pprof takes the first mapping for the program. That is the file with the most samples. */
static size_t main_object(const struct pmux_stacks *stacks)
{
	const struct pmux_code *code = &stacks->code;
	u64 *samples = pmux_calloc(code->nr_objects, sizeof(*samples));
	size_t best = 0;

	for (size_t i = 0; i < stacks->leaves->map.count; i++) {
		const struct pmux_leaf *leaf = pmux_leaf_at(stacks->leaves, i);
		size_t object = code->locations[pmux_stack_node(stacks, leaf->node)->location].object;

		if (object != PMUX_NONE)
			samples[object] += leaf->samples;
	}
	for (size_t i = 0; i < code->nr_objects; i++) {
		if (code->objects[i].absolute || strstr(pmux_code_text(code, code->objects[i].name), ".so"))
			samples[i] = 0;
		else
			samples[i]++;
		best = samples[i] > samples[best] ? i : best;
	}
	free(samples);
	return best;
}

static void put_mappings(struct writer *writer)
{
	size_t count = writer->code->nr_objects, first = main_object(writer->stacks);

	for (size_t i = 0; i < count; i++)
		put_mapping(writer, (first + i) % count);
}

static void put_location(struct writer *writer, size_t number)
{
	const struct pmux_location *location = &writer->code->locations[number];

	put_number(&writer->message, LOCATION_ID, number + 1);
	if (location->object != PMUX_NONE)
		put_number(&writer->message, LOCATION_MAPPING, location->object + 1);
	put_number(&writer->message, LOCATION_ADDRESS, location->address);
	pmux_array_for_each(line, location->lines, location->nr_lines) {
		put_number(&writer->inner, LINE_FUNCTION, line->function + 1);
		put_number(&writer->inner, LINE_NUMBER, line->number);
		put_message(&writer->message, LOCATION_LINE, &writer->inner);
	}
	put_message(writer->out, PROFILE_LOCATION, &writer->message);
}

static void put_function(struct writer *writer, size_t number)
{
	const struct pmux_function *function = &writer->code->functions[number];

	put_number(&writer->message, FUNCTION_ID, number + 1);
	put_number(&writer->message, FUNCTION_NAME, function->name);
	put_number(&writer->message, FUNCTION_SYSTEM_NAME, function->raw_name);
	put_number(&writer->message, FUNCTION_FILE, function->file);
	put_message(writer->out, PROFILE_FUNCTION, &writer->message);
}

static void put_description(struct writer *writer)
{
	const struct pmux_stacks *stacks = writer->stacks;
	json_t *note;
	size_t i;

	put_number(writer->out, PROFILE_TIME, stacks->start);
	put_number(writer->out, PROFILE_DURATION, stacks->duration);
	/* pprof keeps a comment that begins with '#' out of its reports' headings. */
	json_array_foreach(stacks->notes, i, note) {
		const char *title = json_string_value(json_array_get(note, 0));
		char *text = pmux_format("%s%s: %s", strcmp(title, "Warning") ? "# " : "", title,
					 json_string_value(json_array_get(note, 1)));

		put_number(writer->out, PROFILE_COMMENT, take_string(writer->code, text));
	}
}

void pmux_pprof_write(struct pmux_stacks *stacks, struct pmux_buffer *out)
{
	const struct pmux_sort *labels = &stacks->leaves->options.labels;
	struct writer writer = { .stacks = stacks, .code = &stacks->code, .out = out };
	json_t *string;
	size_t i;

	for (i = 0; i < labels->count; i++)
		writer.label_keys[i] = pmux_code_string(writer.code, labels->keys[i]->name);
	writer.latency = pmux_code_string(writer.code, "latency");
	writer.cycles = pmux_code_string(writer.code, "cycles");
	choose_columns(&writer);
	put_types(&writer);
	for (i = 0; i < stacks->leaves->map.count; i++)
		put_sample(&writer, pmux_leaf_at(stacks->leaves, i));
	put_mappings(&writer);
	for (i = 0; i < writer.code->nr_locations; i++)
		put_location(&writer, i);
	for (i = 0; i < writer.code->nr_functions; i++)
		put_function(&writer, i);
	put_description(&writer);
	/* The strings come last, because the other parts add to them. */
	json_array_foreach(writer.code->strings, i, string)
		put_bytes(out, PROFILE_STRING, json_string_value(string), json_string_length(string));
	free(writer.columns);
	free(writer.message.data);
	free(writer.inner.data);
}
