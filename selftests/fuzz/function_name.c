// SPDX-License-Identifier: GPL-2.0-only
/* Two lines, as functions' names that share a table, and as a filter for each other. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "output/fit.h"
#include "profile/name_list.h"
#include "profile/resolve.h"
#include "util/alloc.h"
#include "util/suggest.h"

#define WIDTH 32

static void filter(const char *typed, const char *name)
{
	struct pmux_symbol symbol = { .raw_name = name };
	struct pmux_sym function = { .name = name, .symbol = &symbol };
	struct pmux_suggest suggest = { .typed = typed };
	struct pmux_name_list list = {};

	if (!pmux_name_list_parse(&list, "--symbol", typed)) {
		pmux_name_list_offer(&list, &function);
		pmux_name_list_has_function(&list, &function);
		pmux_suggest_function(&suggest, &function);
	}
	pmux_name_list_free(&list);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = pmux_strndup((const char *)data, size), *second = text;
	const char *first = strsep(&second, "\n");
	char *names[2] = { pmux_demangle(first), pmux_demangle(second ?: "") };
	char **fitted = pmux_fit_names((const char * const *)names, ARRAY_SIZE(names), WIDTH);

	assert(!strcmp(names[0], names[1]) == !strcmp(fitted[0] ?: names[0], fitted[1] ?: names[1]));
	filter(first, names[1]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		filter(fitted[i] ?: names[i], names[i]);
		free(fitted[i]);
		free(names[i]);
	}
	free(fitted);
	free(text);
	return 0;
}
