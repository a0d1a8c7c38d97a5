// SPDX-License-Identifier: GPL-2.0-only
/* A list of sort keys: parsing it, ordering rows by it, and showing its words. */
#include <errno.h>
#include <stdlib.h>

#include "hist/sort_keys.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/message.h"
#include "util/suggest.h"

static const struct pmux_key *find_key(const char *name)
{
	struct pmux_suggest suggest = { .typed = name };

	for (const struct pmux_key *key = pmux_keys; key->name; key++) {
		if (!strcasecmp(name, key->name) || (key->alias && !strcasecmp(name, key->alias)))
			return key;
		pmux_suggest_offer(&suggest, key->name);
	}
	pmux_error("'%s' is not a sort key; 'pmux report --help' lists them.%s", name,
		   pmux_suggest_text(&suggest));
	return NULL;
}

static int add_key(struct pmux_sort *sort, const struct pmux_key *key, bool typed)
{
	unsigned int at = 0;

	while (at < sort->count && strcmp(sort->keys[at]->name, key->name))
		at++;
	if (at == PMUX_MAX_KEYS)
		return pmux_fail(E2BIG, "--sort is past the limit of %d columns", PMUX_MAX_KEYS);
	if (at == sort->count || typed)
		sort->keys[at] = key;
	sort->count = MAX(sort->count, at + 1);
	sort->flags |= key->flags;
	return key->scope ? add_key(sort, key->scope, false) : 0;
}

static void use_own_addresses(struct pmux_sort *sort)
{
	for (unsigned int i = 0; i < sort->count; i++) {
		sort->keys[i] = pmux_key_within_process(sort->keys[i]);
		sort->flags |= sort->keys[i]->flags;
	}
}

int pmux_sort_parse(struct pmux_sort *sort, const char *typed)
{
	char *copy = pmux_strdup(typed), *rest = copy, *name;
	int ret = 0;

	while (!ret && (name = strtok_r(rest, ", \t\r\n", &rest))) {
		const struct pmux_key *key = find_key(name);

		ret = key ? add_key(sort, key, true) : -EINVAL;
	}
	free(copy);
	if (!ret && !sort->count)
		return pmux_fail(EINVAL, "--sort is given no key; 'pmux report --help' lists them");
	if (sort->flags & PMUX_KEY_OF_THREAD)
		use_own_addresses(sort);
	return ret;
}

static bool is_bare_code(u64 source)
{
	return source <= UINT16_MAX;
}

static int compare_texts(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) : !left - !right;
}

static int compare_words(enum pmux_key_kind kind, u64 left, u64 right)
{
	const void *a = pmux_pointer_of(left), *b = pmux_pointer_of(right);
	const struct pmux_sym *function = a, *other_function = b;
	const struct pmux_map *map = a, *other_map = b;

	switch (kind) {
	case PMUX_KEY_SOURCE:
		if (is_bare_code(left) || is_bare_code(right))
			return pmux_compare(left, right);
		return compare_texts(a, b);
	case PMUX_KEY_NAME:
	case PMUX_KEY_WORD:
		return compare_texts(a, b);
	case PMUX_KEY_FUNCTION:
		return strcmp(function->name, other_function->name) ?:
		       compare_texts(function->dso_name, other_function->dso_name);
	case PMUX_KEY_LOCATION:
		return compare_texts(a ? map->name : NULL, b ? other_map->name : NULL) ?:
		       pmux_compare(a ? map->bias : 0, b ? other_map->bias : 0);
	default:
		return pmux_compare(left, right);
	}
}

int pmux_sort_compare(const struct pmux_sort *sort, const u64 *left, const u64 *right)
{
	int order = 0;

	for (unsigned int i = 0; !order && i < sort->count; i++)
		if (left[i] != right[i])
			order = compare_words(sort->keys[i]->kind, left[i], right[i]);
	return order;
}

void pmux_sort_columns(const struct pmux_sort *sort, struct pmux_table *table)
{
	for (unsigned int i = 0; i < sort->count; i++)
		pmux_table_column(table, sort->keys[i]->name, sort->keys[i]->title);
}

static void location_cell(struct pmux_table *table, struct pmux_resolver *resolver,
			  const struct pmux_map *map, u64 address)
{
	const struct pmux_sym *function = pmux_resolve_function(resolver, map, address);

	if (map)
		pmux_table_textf(table, "%s+0x%" PRIx64, function->name,
				 pmux_offset_in_function(function, map, address));
	else
		pmux_table_absent(table);
}

static void number_cell(struct pmux_table *table, enum pmux_key_kind kind, u64 word)
{
	if (word == PMUX_NO_VALUE)
		pmux_table_absent(table);
	else if (kind == PMUX_KEY_ID)
		pmux_table_id(table, (s64)word);
	else if (kind == PMUX_KEY_ADDRESS)
		pmux_table_address(table, word);
	else
		pmux_table_bool(table, word);
}

void pmux_sort_cells(const struct pmux_sort *sort, const u64 *words,
		     struct pmux_resolver *resolver, struct pmux_table *table)
{
	for (unsigned int i = 0; i < sort->count; i++) {
		enum pmux_key_kind kind = sort->keys[i]->kind;
		const void *pointer = pmux_pointer_of(words[i]);

		if (kind == PMUX_KEY_SOURCE && is_bare_code(words[i]))
			pmux_table_textf(table, PMUX_UNNAMED_SOURCE, (u16)words[i]);
		else if (kind == PMUX_KEY_SOURCE || kind == PMUX_KEY_WORD)
			pmux_table_text(table, pointer);
		else if (kind == PMUX_KEY_NAME)
			pmux_table_text(table, pointer ?: PMUX_UNKNOWN);
		else if (kind == PMUX_KEY_FUNCTION)
			pmux_table_text(table, ((const struct pmux_sym *)pointer)->name);
		else if (kind == PMUX_KEY_LOCATION)
			location_cell(table, resolver, pointer, words[i - 1]);
		else
			number_cell(table, kind, words[i]);
	}
}
