// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/telemetry_file.h"
#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_BYTES	((size_t)PMUX_MAX_TELEMETRY_MIB << 20)
#define PRODUCT		"product_configuration"

json_t *pmux_telemetry_member(json_t *object, const char *key)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		if (!strcasecmp(name, key))
			return value;
	return NULL;
}

const char *pmux_telemetry_text(json_t *object, const char *key)
{
	return json_string_value(pmux_telemetry_member(object, key));
}

bool pmux_telemetry_is_name(const char *name)
{
	if (!name || !isalpha((unsigned char)*name) || strlen(name) > PMUX_MAX_NAME)
		return false;
	while (isalnum((unsigned char)*name) || (*name && strchr("_-.", *name)))
		name++;
	return !*name;
}

const char *pmux_telemetry_summary(struct pmux_core *core, json_t *entry)
{
	return pmux_core_keep(core, pmux_telemetry_text(entry, "description") ?:
				    pmux_telemetry_text(entry, "title"));
}

struct pmux_event_info *pmux_telemetry_put_event(struct pmux_core *core, const char *name,
						 json_t *entry)
{
	const struct pmux_event_info *old = pmux_core_event(core, name);
	struct pmux_event_info *event = old ? &core->events[old - core->events] :
					      pmux_array_push(core->events, core->nr_events);

	*event = (struct pmux_event_info){
		.name = pmux_name_fold(pmux_core_keep(core, name)),
		.summary = pmux_telemetry_summary(core, entry),
	};
	return event;
}

int pmux_telemetry_number(const json_t *value, u64 most, u64 *number)
{
	if (json_is_integer(value))
		*number = json_integer_value(value);
	else if (!json_is_string(value) || pmux_parse_u64(json_string_value(value), number))
		return -EINVAL;
	return *number > most ? -ERANGE : 0;
}

/* The line of a syntax error at @end. jansson's count ignores lines that end in a lone CR. */
static unsigned int line_at(const char *text, const char *end)
{
	unsigned int line = 1;

	for (; text < end && *text; text++)
		line += *text == '\n' || (*text == '\r' && text[1] != '\n');
	return line;
}

int pmux_telemetry_fail(const struct pmux_telemetry *file, const char *section, const char *name,
			const char *key, const char *format, ...)
{
	va_list args;
	char *message;

	va_start(args, format);
	message = pmux_vformat(format, args);
	va_end(args);
	pmux_error("%s: %s%s%s%s%s: %s", file->path, section, name ? "." : "", name ?: "",
		   key ? "." : "", key ?: "", message);
	free(message);
	return -EINVAL;
}

static int read_text(struct pmux_telemetry *file)
{
	size_t size;

	file->text = pmux_lines_load(file->path, MAX_BYTES, &size);
	if (!file->text)
		return -EIO;
	if (size > MAX_BYTES)
		return pmux_fail(EFBIG, "'%s' is too big for a telemetry file: the limit is %d MiB",
				 file->path, PMUX_MAX_TELEMETRY_MIB);
	if (strlen(file->text) != size)
		return pmux_fail(EINVAL, "'%s' holds NUL bytes, as UTF-16 does; save it as UTF-8",
				 file->path);
	return 0;
}

static int read_product(struct pmux_telemetry *file)
{
	json_t *product = pmux_telemetry_member(file->root, PRODUCT);
	json_t *implementer = pmux_telemetry_member(product, "implementer");
	json_t *part = pmux_telemetry_member(product, "part_num");
	u64 maker, number;

	file->product = pmux_telemetry_text(product, "product_name");
	if (!implementer && !part)
		return 0;
	if (pmux_telemetry_number(implementer, 0xff, &maker))
		return pmux_telemetry_fail(file, PRODUCT, "implementer", NULL,
					   "expected a number from 0 to 0xff");
	if (pmux_telemetry_number(part, 0xfff, &number))
		return pmux_telemetry_fail(file, PRODUCT, "part_num", NULL,
					   "expected a number from 0 to 0xfff");
	file->midr = maker << 24 | number << 4;
	return 0;
}

int pmux_telemetry_open(const char *path, struct pmux_telemetry *file)
{
	json_error_t error;
	const char *json;
	int ret;

	*file = (struct pmux_telemetry){ .path = path };
	ret = read_text(file);
	if (ret)
		return ret;
	json = pmux_lines_start(file->text);
	file->root = json_loads(json, JSON_REJECT_DUPLICATES, &error);
	if (!file->root)
		return pmux_fail(EINVAL, "%s:%u: not valid JSON: %s", path,
				 line_at(json, json + error.position), error.text);
	file->is_mesh = json_object_size(pmux_telemetry_member(file->root, "components"));
	if (!file->is_mesh && !pmux_telemetry_member(file->root, "events") &&
	    !pmux_telemetry_member(file->root, "metrics") &&
	    !pmux_telemetry_member(file->root, "groups"))
		return pmux_fail(EINVAL, "%s:1: not a telemetry file: it has no %s", path,
				 "\"events\", \"metrics\" or \"groups\"");
	return read_product(file);
}

void pmux_telemetry_close(struct pmux_telemetry *file)
{
	json_decref(file->root);
	free(file->text);
}
