// SPDX-License-Identifier: GPL-2.0-only
/* A metric's formula: it has a value that is a number or NaN, or an error that says why not. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "events/formula.h"
#include "util/alloc.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = pmux_strndup((const char *)data, size);
	struct pmux_formula formula;

	if (pmux_formula_parse(text, &formula)) {
		assert(*formula.error);
	} else {
		double *counts = pmux_calloc(formula.nr_events, sizeof(*counts));

		for (size_t i = 0; i < formula.nr_events; i++)
			counts[i] = (double)i * 1e18;
		assert(!isinf(pmux_formula_value(&formula, counts)));
		free(counts);
	}
	pmux_formula_free(&formula);
	free(text);
	return 0;
}
