// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "hist/sort.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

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

unsigned int pmux_sort_find(const struct pmux_sort *sort, const char *name)
{
	unsigned int at = 0;

	while (at < sort->count && strcmp(sort->keys[at]->name, name))
		at++;
	return at;
}

static int add_key(struct pmux_sort *sort, const struct pmux_key *key, bool typed)
{
	unsigned int at = pmux_sort_find(sort, key->name);

	if (at == PMUX_MAX_KEYS)
		return pmux_fail(E2BIG, "--sort is past the limit of %d columns", PMUX_MAX_KEYS);
	if (at == sort->count || typed)
		sort->keys[at] = key;
	sort->count = MAX(sort->count, at + 1);
	sort->flags |= key->flags;
	return key->companion ? add_key(sort, key->companion, false) : 0;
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

	while (!ret && (name = pmux_text_next_word(&rest))) {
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
		if (pmux_is_unnamed_source(left) || pmux_is_unnamed_source(right))
			return pmux_compare(left, right);
		return compare_texts(a, b);
	case PMUX_KEY_NAME:
	case PMUX_KEY_WORD:
		return compare_texts(a, b);
	case PMUX_KEY_FUNCTION:
		return strcmp(function->name, other_function->name) ?:
		       compare_texts(function->dso_name, other_function->dso_name);
	case PMUX_KEY_LOCATION:
		return compare_texts(a ? map->object->name : NULL,
				     b ? other_map->object->name : NULL) ?:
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
