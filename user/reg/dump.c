// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "reg/describe.h"
#include "reg/dump.h"
#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"
#include "util/text.h"

/* With the bytes of a no-break space, for a dump that went through a web page. */
#define BLANKS " \t,;\xc2\xa0"
#define NOT_A_DUMP "Save one with 'pmux reg dump -o FILE'."

void pmux_reg_dump_add(struct pmux_reg_dump *dump, u32 cpu, u16 encoding, u64 value)
{
	*pmux_array_push(dump->list, dump->count) = (struct pmux_reg_value){
		cpu, encoding, value
	};
	pmux_cpus_add(&dump->cpus, cpu);
}

void pmux_reg_dump_print(const struct pmux_reg_dump *dump, FILE *out)
{
	fprintf(out, "CPU  %-17s Value\n", "Register");
	for (size_t i = 0; i < dump->count; i++) {
		const struct pmux_reg_value *entry = &dump->list[i];

		fprintf(out, "%3u  %-17s " PMUX_REG_VALUE "\n", entry->cpu,
			pmux_register_of(entry->encoding).name, entry->value);
	}
}

json_t *pmux_reg_dump_json(const struct pmux_reg_dump *dump)
{
	json_t *array = json_array();

	for (size_t i = 0; i < dump->count; i++) {
		const struct pmux_reg_value *entry = &dump->list[i];
		struct pmux_register reg = pmux_register_of(entry->encoding);
		json_t *object = json_pack("{s:i}", "cpu", entry->cpu);

		json_object_update_new(object, pmux_value_json(&reg, entry->value));
		json_array_append_new(array, object);
	}
	return array;
}

/* Returns NULL, or what is wrong as a new string. */
static char *add_words(struct pmux_reg_dump *dump, u64 cpu, const char *name, const char *text)
{
	struct pmux_register reg;
	char *error;
	u64 value;

	if (cpu >= PMUX_MAX_CPUS || !name || !text)
		return pmux_strdup("expected a CPU, a register and a value");
	if (!pmux_register_named(name, &reg))
		return pmux_register_unknown(name);
	error = pmux_number_parse(text, &value);
	if (!error)
		pmux_reg_dump_add(dump, cpu, reg.encoding, value);
	return error;
}

static char *add_line(struct pmux_reg_dump *dump, char *line)
{
	char *rest, *first, *name, *value;
	u64 cpu;

	*strchrnul(line, '#') = '\0';
	first = strtok_r(line, BLANKS, &rest);
	if (!first || !strcasecmp(first, "CPU"))
		return NULL;
	name = strtok_r(NULL, BLANKS, &rest);
	value = strtok_r(NULL, BLANKS, &rest);
	if (pmux_parse_u64(first, &cpu) || strtok_r(NULL, BLANKS, &rest))
		cpu = PMUX_MAX_CPUS;
	return add_words(dump, cpu, name, value);
}

static int reject(const char *path, const char *place, size_t number, char *error)
{
	pmux_error("%s, %s %zu: %s", path, place, number, error);
	free(error);
	return -EINVAL;
}

static int parse_text(struct pmux_reg_dump *dump, const char *path, char *rest)
{
	char *line;

	for (size_t number = 1; (line = pmux_lines_next(&rest)); number++) {
		char *error = add_line(dump, line);

		if (error)
			return reject(path, "line", number, error);
	}
	return 0;
}

static int parse_json(struct pmux_reg_dump *dump, const char *path, const char *text)
{
	json_error_t syntax;
	json_t *array = json_loads(text, 0, &syntax);
	int ret = array ? 0 : reject(path, "line", syntax.line, pmux_strdup(syntax.text));

	for (size_t i = 0; !ret && i < json_array_size(array); i++) {
		const char *name = NULL, *value = NULL;
		json_int_t cpu = -1;
		char *error;

		json_unpack(json_array_get(array, i), "{s:I s:s s:s}", "cpu", &cpu, "name", &name,
			    "value", &value);
		error = add_words(dump, cpu, name, value);
		if (error)
			ret = reject(path, "entry", i + 1, error);
	}
	json_decref(array);
	return ret;
}

int pmux_reg_dump_load(struct pmux_reg_dump *dump, const char *path)
{
	size_t size;
	char *file = pmux_lines_load(path, PMUX_DUMP_MAX_BYTES, &size);
	char *text;
	int ret;

	if (!file)
		return -EIO;
	text = pmux_lines_start(file);
	if (size > PMUX_DUMP_MAX_BYTES)
		ret = pmux_fail(EFBIG, "%s is too large to be a dump. " NOT_A_DUMP, path);
	else if (strlen(file) != size)
		ret = pmux_fail(EINVAL, "%s has NUL bytes, so it is not UTF-8 text. " NOT_A_DUMP,
				path);
	else if (text[strspn(text, " \t\r\n")] == '[')
		ret = parse_json(dump, path, text);
	else
		ret = parse_text(dump, path, text);
	free(file);
	if (!ret && !dump->count)
		return pmux_fail(EINVAL, "%s holds no register. " NOT_A_DUMP, path);
	return ret;
}
