// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/verb.h"
#include "util/alloc.h"

#define SHORTEST_VERB 3

int pmux_verb_position(int argc, char **argv, const char *letters, const struct option *options)
{
	/* To getopt, '+' means stop at the first word, and ':' means print nothing. */
	char *silent = pmux_format("+:%s", letters + (*letters == '+'));

	optind = 0;
	while (getopt_long(argc, argv, silent, options, NULL) != -1)
		;
	free(silent);
	return optind;
}

bool pmux_verb_take(const char *verb, int argc, char **argv, const char *letters,
		    const struct option *options)
{
	int at = pmux_verb_position(argc, argv, letters, options);
	char *word = argv[at];

	if (!word || strlen(word) < SHORTEST_VERB || strncasecmp(word, verb, strlen(word)) != 0)
		return false;
	memmove(&argv[2], &argv[1], (at - 1) * sizeof(*argv));
	argv[1] = word;
	return true;
}
