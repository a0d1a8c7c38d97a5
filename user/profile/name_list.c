// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "profile/name_list.h"
#include "profile/resolve.h"
#include "util/alloc.h"
#include "util/function_name.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

/* c++filt writes "f(int).cold" as "f(int) [clone .cold]". */
#define CLONE "[clone "

/* Up to the line's end, or the next comma that is not a part of a function's name. */
static size_t name_length(const char *text)
{
	size_t length = 0, line = strcspn(text, PMUX_LINE_ENDS);

	while (length < line && text[length] != ',')
		length += pmux_name_token(text + length);
	return MIN(length, line);
}

/* Takes @typed. */
static void add_name(struct pmux_name_list *list, char *typed)
{
	struct pmux_typed_name *name = pmux_array_push(list->names, list->count);
	char *bare = pmux_name_without_parameters(typed);
	const char *word = "";
	size_t length = 0;

	for (const char *at = bare; *at; at += pmux_name_token(at))
		word = isalpha((u8)*at) ? at : word;
	while (isalnum((u8)word[length]))
		length++;
	name->typed = typed;
	name->word = pmux_strndup(word, length);
	free(bare);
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
			add_name(list, pmux_strndup(text, length));
		text += length;
	}
	if (typed && !list->count)
		return pmux_fail(EINVAL, "%s is given an empty list", option);
	return 0;
}

void pmux_name_list_free(struct pmux_name_list *list)
{
	pmux_array_for_each(name, list->names, list->count) {
		free(name->typed);
		free(name->word);
	}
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

/*
 * What follows the first @length bytes of @typed in @name, or NULL if @name does not begin with
 * them. Blanks do not count, nor does a tag such as "[abi:cxx11]" unless it is typed.
 */
static const char *after(const char *name, const char *typed, size_t length)
{
	const char *end = typed + length, *clone_end = NULL;

	for (; typed < end; typed++) {
		if (!strncmp(typed, CLONE, strlen(CLONE))) {
			clone_end = strchr(typed, ']');
			typed += strlen(CLONE) - 1;
		}
		if (isspace((u8)*typed) || typed == clone_end)
			continue;
		while (*name == ' ' || (*typed != '[' && !strncmp(name, "[abi:", 5)))
			name += pmux_name_token(name);
		if (tolower((u8)*name++) != tolower((u8)*typed))
			return NULL;
	}
	while (!strncmp(name, "[abi:", 5))
		name += pmux_name_token(name);
	return name;
}

/* Is @typed all of @name, or all but the label that tells it from its twins? */
static bool is_name_or_twin(const char *name, const char *typed)
{
	const char *rest = after(name, typed, strlen(typed));

	return rest && (!*rest || !strncmp(rest, " [", 2));
}

/* Is @typed @name as a table shortens it? Each ellipsis stands for any text. */
static bool is_shortened(const char *name, const char *typed)
{
	const char *gap = strstr(typed, PMUX_ELLIPSIS);

	name = gap ? after(name, typed, gap - typed) : NULL;
	while (name && gap) {
		const char *rest;

		typed = gap + strlen(PMUX_ELLIPSIS);
		gap = strstr(typed, PMUX_ELLIPSIS);
		do {
			rest = after(name, typed, gap ? (size_t)(gap - typed) : strlen(typed));
			rest = rest && !gap && *rest ? NULL : rest;
		} while (!rest && *name++);
		name = rest;
	}
	return name;
}

/* The scopes inside a parameter's type or a template's argument are not the function's. */
static const char *next_scope(const char *name)
{
	while (*name && strncmp(name, "::", 2) != 0)
		name += pmux_name_token(name);
	return *name ? name + 2 : NULL;
}

static enum pmux_match inner_match(const char *name, const char *typed)
{
	enum pmux_match match = PMUX_MATCH_NONE;

	for (; name; name = next_scope(name)) {
		const char *rest = after(name, typed, strlen(typed));

		if (rest && (strchr("(<[.", *rest) || !strncmp(rest, " [", 2) ||
			     !strncmp(rest, " <", 2)))
			return PMUX_MATCH_INNER;
		if (rest && *rest == ' ' && strchr(typed, ')'))
			match = PMUX_MATCH_LOOSE;
	}
	return match;
}

/* @bare is the function's name with no parameters. */
static enum pmux_match match_forms(const char *typed, const struct pmux_sym *function,
				   const char *bare)
{
	const char *name = function->name, *rest = after(name, typed, strlen(typed));
	const char *raw = function->symbol ? function->symbol->raw_name : NULL;
	bool anchored = typed[0] == '^' || strchr(typed, '\0')[-1] == '$';

	if ((rest && !*rest) || pmux_name_matches(typed, name))
		return PMUX_MATCH_WHOLE;
	if (matches(typed, bare, (strstr(bare, " [") ?: strchr(bare, '\0')) - bare) ||
	    pmux_name_matches(typed, raw))
		return anchored ? PMUX_MATCH_WHOLE : PMUX_MATCH_SHORT;
	if (is_name_or_twin(name, typed) || is_name_or_twin(bare, typed) ||
	    is_shortened(name, typed))
		return PMUX_MATCH_SHORT;
	if (!function->symbol || function->symbol->nameless)
		return PMUX_MATCH_NONE;
	return MAX(inner_match(name, typed), inner_match(bare, typed));
}

/* A constructor or destructor has several mangled names for one address. */
static bool is_alias(const char *typed, const char *name)
{
	char *plain = strncmp(typed, "_Z", 2) ? NULL : pmux_demangle(typed);
	bool same = plain && !strcmp(plain, name);

	free(plain);
	return same;
}

static enum pmux_match match_of(const struct pmux_typed_name *name,
				const struct pmux_sym *function)
{
	const char *typed = name->typed;
	enum pmux_match match;
	char *bare;

	if (!strcasestr(function->name, name->word) &&
	    !(function->symbol && strcasestr(function->symbol->raw_name, name->word)))
		return PMUX_MATCH_NONE;
	bare = pmux_name_without_parameters(function->name);
	match = match_forms(typed, function, bare);
	/* Other tools put a return type before a template's name. */
	for (const char *at = typed; !match && strchr(at, '<'); at += pmux_name_token(at))
		if (*at == ' ')
			match = match_forms(at + 1, function, bare);
	if (!match && is_alias(typed, function->name))
		match = PMUX_MATCH_LOOSE;
	free(bare);
	return match;
}

void pmux_name_list_offer(struct pmux_name_list *list, const struct pmux_sym *function)
{
	pmux_array_for_each(name, list->names, list->count) {
		enum pmux_match match = match_of(name, function);

		name->closest = MAX(name->closest, match);
	}
}

bool pmux_name_list_has_function(const struct pmux_name_list *list,
				 const struct pmux_sym *function)
{
	pmux_array_for_each(name, list->names, list->count) {
		enum pmux_match match = match_of(name, function);

		if (match != PMUX_MATCH_NONE && match >= name->closest)
			return true;
	}
	return !list->count;
}

void pmux_suggest_function(struct pmux_suggest *suggest, const struct pmux_sym *function)
{
	const char *typed = suggest->typed, *last;
	char *bare, *typed_bare;

	if (!function->symbol)
		return;
	bare = pmux_name_without_parameters(function->name);
	typed_bare = pmux_name_without_parameters(typed);
	last = strchr(typed, '(') ? function->name : bare;
	/* With the wrong parameters, each overload is near. */
	if (*typed_bare && last != bare && inner_match(bare, typed_bare))
		suggest->typed = typed_bare;
	pmux_suggest_offer(suggest, last);
	suggest->typed = typed;
	/* A mistyped "f" is far from "scope::f", but near to "f". */
	for (const char *inner = next_scope(last); inner; inner = next_scope(inner))
		last = inner;
	if (!strcasestr(last, suggest->typed))
		pmux_suggest_offer(suggest, last);
	free(typed_bare);
	free(bare);
}
