// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "spe/source_file.h"
#include "util/alloc.h"
#include "util/json_file.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_SOURCES	1024
#define MAX_CORES	1024
#define MAX_BYTES	(4 << 20)

static int parse_level(const char *path, const char *name, enum pmux_level *level)
{
	for (*level = 0; *level < PMUX_LEVELS; (*level)++)
		if (!strcasecmp(name, pmux_level_name(*level)))
			return 0;
	return pmux_fail(EINVAL,
			 "%s: '%s' is not a level; use L1, L2, L3, cache, RAM, I/O or unknown",
			 path, name);
}

static int parse_code(const char *path, const char *name, json_t *value, u16 *code)
{
	u64 number = json_is_integer(value) ? (u64)json_integer_value(value) : UINT64_MAX;

	if (json_is_string(value) && pmux_parse_u64(json_string_value(value), &number))
		number = UINT64_MAX;
	if (number > UINT16_MAX)
		return pmux_fail(EINVAL, "%s: the code of '%s' is not a number from 0 to 65535",
				 path,
				 name);
	*code = number;
	return 0;
}

static int parse_source(const char *path, json_t *object, struct pmux_spe_source *source)
{
	const char *name, *level = "unknown";
	int peer = 0, remote = 0, modified = 0;
	json_error_t error;
	json_t *code;
	char *line;

	if (json_unpack_ex(object, &error, JSON_STRICT, "{s:o, s:s, s?s, s?b, s?b, s?b}",
			   "code", &code, "name", &name, "level", &level, "peer", &peer,
			   "remote", &remote, "modified", &modified))
		return pmux_fail(EINVAL,
				 "%s: %s; a source has \"code\" and \"name\", and may have \"level\", \"peer\", \"remote\" and \"modified\"",
				 path, error.text);
	line = pmux_text_one_line(pmux_strdup(name));
	source->name = pmux_text_printable(line);
	free(line);
	source->peer = peer;
	source->remote = remote;
	source->modified = modified;
	return parse_code(path, name, code, &source->code) ?:
	       parse_level(path, level, &source->level);
}

static int check_distinct(const char *path, const struct pmux_spe_source *list, size_t last)
{
	for (size_t i = 0; i < last; i++)
		if (list[i].code == list[last].code || !strcasecmp(list[i].name, list[last].name))
			return pmux_fail(EINVAL,
					 "%s: '%s' (code %u) and '%s' (code %u) would be one row; give each source its own code and name",
					 path, list[i].name, list[i].code, list[last].name,
					 list[last].code);
	return 0;
}

static int parse_core(const char *path, json_t *object, struct pmux_spe_core *core)
{
	struct pmux_spe_source *list;
	const char *midr = "0";
	json_error_t error;
	json_t *sources;
	int ret = 0;

	if (json_unpack_ex(object, &error, JSON_STRICT, "{s?s, s:o}", "midr", &midr,
			   "sources", &sources))
		return pmux_fail(EINVAL,
				 "%s: %s; a core is {\"midr\": \"0x...\", \"sources\": [...]}",
				 path, error.text);
	if (pmux_parse_midr(midr, &core->midr))
		return pmux_fail(EINVAL, "%s: '%s' is not a MIDR in hexadecimal", path, midr);
	if (!json_array_size(sources) || json_array_size(sources) > MAX_SOURCES)
		return pmux_fail(EINVAL, "%s: \"sources\" must be an array of 1 to %d sources",
				 path, MAX_SOURCES);
	core->sources.count = json_array_size(sources);
	list = pmux_calloc(core->sources.count, sizeof(*list));
	core->sources.list = list;
	for (size_t i = 0; !ret && i < core->sources.count; i++)
		ret = parse_source(path, json_array_get(sources, i), &list[i]) ?:
		      check_distinct(path, list, i);
	return ret;
}

int pmux_spe_source_file_load(const char *path, struct pmux_spe_source_file *file)
{
	json_t *root = pmux_json_file_load(path, MAX_BYTES);
	int ret = 0;

	if (!root)
		return -EINVAL;
	if (!json_is_array(root))
		ret = parse_core(path, root, pmux_array_push(file->cores, file->count));
	else if (json_array_size(root) > MAX_CORES)
		ret = pmux_fail(E2BIG, "%s: more than the limit of %d cores", path, MAX_CORES);
	for (size_t i = 0; !ret && i < json_array_size(root); i++)
		ret = parse_core(path, json_array_get(root, i),
				 pmux_array_push(file->cores, file->count));
	json_decref(root);
	return ret;
}

void pmux_spe_source_file_free(struct pmux_spe_source_file *file)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct pmux_spe_sources *sources = &file->cores[i].sources;

		for (size_t source = 0; source < sources->count; source++)
			free((void *)sources->list[source].name);
		free((void *)sources->list);
	}
	free(file->cores);
}
