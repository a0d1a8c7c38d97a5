/* SPDX-License-Identifier: GPL-2.0-only */
/* The names nearest to a mistyped one. */
#ifndef PMUX_UTIL_SUGGEST_H
#define PMUX_UTIL_SUGGEST_H

#include "util/base.h"

#define PMUX_SUGGESTIONS	3
#define PMUX_SUGGEST_LONGEST	128

/* Start from "{ .typed = name }". */
struct pmux_suggest {
	const char *typed;
	char names[PMUX_SUGGESTIONS][PMUX_SUGGEST_LONGEST + 1];
	unsigned int distances[PMUX_SUGGESTIONS];
	size_t count;
	char text[512];
};

/* Offer a real name, which is copied. */
void pmux_suggest_offer(struct pmux_suggest *suggest, const char *name);
/* " Did you mean a, b or c?", or "" if nothing was near. */
const char *pmux_suggest_text(struct pmux_suggest *suggest);

#endif
