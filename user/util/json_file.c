// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/json_file.h"
#include "util/lines.h"
#include "util/message.h"

json_t *pmux_json_file_load(const char *path, size_t most)
{
	json_error_t error;
	json_t *root = NULL;
	size_t size;
	char *text = pmux_lines_load(path, most, &size);

	if (!text)
		return NULL;
	if (size > most) {
		pmux_error("%s: larger than the limit of %zu MiB", path, most >> 20);
	} else if (strlen(text) != size) {
		pmux_error("%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
	} else {
		root = json_loads(pmux_lines_start(text), JSON_REJECT_DUPLICATES, &error);
		if (!root)
			pmux_error("%s:%d: not valid JSON: %s", path, error.line, error.text);
	}
	free(text);
	return root;
}
