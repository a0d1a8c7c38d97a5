/* SPDX-License-Identifier: GPL-2.0-only */
/* Values for jansson, as every command writes them. Each is a new reference. */
#ifndef PMUX_OUTPUT_JSON_H
#define PMUX_OUTPUT_JSON_H

#include <jansson.h>

#include "util/base.h"

/*
 * Foreign text. NULL gives NULL, which json_object_set_new() and json_pack()'s
 * "o*" leave out.
 */
json_t *pmux_json_text(const char *text);
/* A lower-case "0x" string. */
json_t *pmux_json_address(u64 address);
json_t *pmux_json_count(u64 count);
/* What is not finite gives NULL. */
json_t *pmux_json_rounded(double value, unsigned int decimals);

/* The string that @object has for @key, or NULL. */
static inline const char *pmux_json_get(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Print @root, indented and with a final newline, and drop the reference. */
void pmux_json_print(json_t *root, FILE *out);

#endif
