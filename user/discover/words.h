/* SPDX-License-Identifier: GPL-2.0-only */
/* Words and numbers out of a result, which may have come from a file. */
#ifndef PMUX_DISCOVER_WORDS_H
#define PMUX_DISCOVER_WORDS_H

#include "output/json.h"

/* A JSON array's strings as "a, b and c", or as "a, b and 3 more" past @most. A new string. */
char *pmux_words_join(const json_t *words, size_t most, const char *conjunction);

static inline double pmux_json_real(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

/* As pmux_json_get(), but a saved run that lacks the string gives "". */
static inline const char *pmux_json_word(const json_t *object, const char *key)
{
	return pmux_json_get(object, key) ?: "";
}

#endif
