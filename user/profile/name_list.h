/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names as the user typed them, and the one way in which they match a recording's.
 *
 * Letter case does not matter. "^prefix" and "suffix$" match in part. A function matches with
 * any spacing, and in one of the ways below, of which only the closest counts.
 */
#ifndef PMUX_PROFILE_NAME_LIST_H
#define PMUX_PROFILE_NAME_LIST_H

#include "util/base.h"

struct pmux_sym;
struct pmux_suggest;

enum pmux_match {
	PMUX_MATCH_NONE,
	PMUX_MATCH_LOOSE,	/* "f(int)" for "f(int) const" */
	PMUX_MATCH_INNER,	/* "f" for "scope::f", "f<int>" and "f.part.0" */
	PMUX_MATCH_SHORT,	/* "f" for "f(int)" and "f [a.c]"; "f(...)"; the mangled name */
	PMUX_MATCH_WHOLE,
};

/* An empty list has every name. */
struct pmux_name_list {
	struct pmux_typed_name {
		char *typed;
		char *word;		/* one that each matching function has, or "" */
		enum pmux_match closest;	/* of the functions that were offered */
	} *names;
	size_t count;
};

/* Add the names in @typed, which may be NULL. @option is for messages. */
int pmux_name_list_parse(struct pmux_name_list *list, const char *option, const char *typed);
void pmux_name_list_free(struct pmux_name_list *list);

/* For commands and objects. @name may be NULL. */
bool pmux_name_matches(const char *typed, const char *name);
bool pmux_name_list_has(const struct pmux_name_list *list, const char *name);

/* Offer every function that has samples first, so that only the closest matches count. */
void pmux_name_list_offer(struct pmux_name_list *list, const struct pmux_sym *function);
bool pmux_name_list_has_function(const struct pmux_name_list *list,
				 const struct pmux_sym *function);
/* Offer @function as what a name that matches nothing may have meant. */
void pmux_suggest_function(struct pmux_suggest *suggest, const struct pmux_sym *function);

#endif
