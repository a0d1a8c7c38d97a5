// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "profile/name_list.h"
#include "profile/resolve.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

/* Up to the line's end, or the next comma that is not among a function's parameters or types. */
static size_t name_length(const char *text)
{
	size_t length = 0, line = strcspn(text, PMUX_LINE_ENDS);

	for (int depth = 0; length < line && (depth > 0 || text[length] != ','); length++)
		depth += !!strchr("(<[", text[length]) - !!strchr(")>]", text[length]);
	return length;
}

int pmux_name_list_parse(struct pmux_name_list *list, const char *option, const char *typed)
{
	for (const char *text = typed; text && *text;) {
		size_t length;

		text += strspn(text, ", \t\r\n\v\f");
		length = name_length(text);
		while (length && isspace((u8)text[length - 1]))
			length--;
		if (length)
			pmux_array_push(list->names, list->count)->typed =
				pmux_strndup(text, length);
		text += length;
	}
	if (typed && !list->count)
		return pmux_fail(EINVAL, "%s is given an empty list", option);
	return 0;
}

void pmux_name_list_free(struct pmux_name_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->names[i].typed);
	free(list->names);
}

/* Does @pattern match the first @length bytes of @name? */
static bool matches(const char *pattern, const char *name, size_t length)
{
	bool prefix = pattern[0] == '^';
	size_t wanted = strlen(pattern + prefix);
	bool suffix = wanted && pattern[prefix + wanted - 1] == '$';

	wanted -= suffix;
	if (wanted > length || (prefix == suffix && wanted != length))
		return false;
	return !strncasecmp(pattern + prefix, name + (suffix ? length - wanted : 0), wanted);
}

bool pmux_name_matches(const char *typed, const char *name)
{
	return name && matches(typed, name, strlen(name));
}

bool pmux_name_list_has(const struct pmux_name_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (pmux_name_matches(list->names[i].typed, name))
			return true;
	return !list->count;
}

/* Is @name "scope::typed", "typed<int>" or "typed.part.0"? */
static bool has_inner_name(const char *name, const char *typed)
{
	size_t length = strlen(typed);

	for (const char *at = name; at; at = strstr(at, "::")) {
		at += strspn(at, ":");
		if (!strncasecmp(at, typed, length) && strchr("(<[.", at[length]))
			return true;
	}
	return false;
}

static enum pmux_match match_of(const char *typed, const struct pmux_sym *function)
{
	const char *name = function->name;

	if (pmux_name_matches(typed, name) || matches(typed, name, strcspn(name, "(")))
		return PMUX_MATCH_WHOLE;
	if (!function->symbol)
		return PMUX_MATCH_NONE;
	if (pmux_name_matches(typed, function->symbol->raw_name))
		return PMUX_MATCH_WHOLE;
	return has_inner_name(name, typed) ? PMUX_MATCH_INNER : PMUX_MATCH_NONE;
}

void pmux_name_list_offer(struct pmux_name_list *list, const struct pmux_sym *function)
{
	pmux_array_for_each(name, list->names, list->count) {
		enum pmux_match match = match_of(name->typed, function);

		name->closest = MAX(name->closest, match);
	}
}

bool pmux_name_list_has_function(const struct pmux_name_list *list,
				 const struct pmux_sym *function)
{
	pmux_array_for_each(name, list->names, list->count) {
		enum pmux_match match = match_of(name->typed, function);

		if (match != PMUX_MATCH_NONE && match >= name->closest)
			return true;
	}
	return !list->count;
}

void pmux_suggest_function(struct pmux_suggest *suggest, const struct pmux_sym *function)
{
	const char *last = strrchr(function->name, ':');

	if (!function->symbol)
		return;
	pmux_suggest_offer(suggest, function->name);
	/* A mistyped "f" is far from "scope::f", but near to "f". */
	if (last && has_inner_name(function->name, last + 1) && !strcasestr(last, suggest->typed))
		pmux_suggest_offer(suggest, last + 1);
}
