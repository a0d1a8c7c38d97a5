// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "diagnose/redact.h"
#include "uncore/units.h"
#include "util/buffer.h"

#define MOST_DIGITS 8

/* The length of what must be withheld at @at, which is where a word begins; or 0. */
typedef size_t match_fn(const char *at, const char *name);

static size_t match_address(const char *at, const char *name)
{
	size_t prefix = !strncasecmp(at, "0x", 2) ? 2 : 0, zeros = strspn(at + prefix, "0");
	size_t digits = strspn(at + prefix + zeros, "0123456789abcdefABCDEF");

	return digits > MOST_DIGITS ? prefix + zeros + digits : 0;
}

static size_t match_host(const char *at, const char *name)
{
	size_t lengths[] = { strlen(name), strcspn(name, ".") };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		if (lengths[i] && !strncasecmp(at, name, lengths[i]) && !isalnum((u8)at[lengths[i]]))
			return lengths[i];
	return 0;
}

static void redact_string(json_t *string, match_fn *match, const char *name)
{
	const char *text = json_string_value(string);
	struct pmux_buffer kept = {};

	for (const char *at = text; *at;) {
		size_t length = at == text || !isalnum((u8)at[-1]) ? match(at, name) : 0;

		if (length)
			pmux_buffer_puts(&kept, PMUX_WITHHELD);
		else
			pmux_buffer_putc(&kept, *at);
		at += length ?: 1;
	}
	pmux_buffer_putc(&kept, '\0');
	json_string_set(string, kept.data);
	free(kept.data);
}

static void redact(json_t *root, match_fn *match, const char *name)
{
	json_t *due = json_array(), *member;
	const char *key;

	json_array_append(due, root);
	for (size_t i = 0; i < json_array_size(due); i++) {
		json_t *value = json_array_get(due, i);

		if (json_is_string(value))
			redact_string(value, match, name);
		json_array_extend(due, value);
		json_object_foreach(value, key, member)
			json_array_append(due, member);
	}
	json_decref(due);
}

void pmux_redact_addresses(json_t *value)
{
	redact(value, match_address, NULL);
}

void pmux_redact_pmu_names(json_t *units)
{
	for (size_t i = 0; i < json_array_size(units); i++) {
		json_t *names = json_object_get(json_array_get(units, i), "pmus");

		for (size_t n = 0; n < json_array_size(names); n++) {
			const char *name = json_string_value(json_array_get(names, n));
			enum pmux_uncore_unit unit = pmux_uncore_unit_of(name);

			if (unit == PMUX_UNCORE_DMC620 || unit == PMUX_UNCORE_SMMU)
				json_array_set_new(names, n, json_sprintf("%.*s_" PMUX_WITHHELD,
					(int)pmux_pmu_family_length(name), name));
		}
	}
}

void pmux_redact_host(json_t *value, const char *name)
{
	redact(value, match_host, name);
}
