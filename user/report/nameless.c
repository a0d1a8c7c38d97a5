// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report/nameless.h"
#include "util/alloc.h"
#include "util/compare.h"

static int compare_files(const void *left, const void *right)
{
	const struct pmux_nameless *a = left, *b = right;

	return pmux_compare(b->nameless, a->nameless) ?:
	       strcmp(pmux_dso_path(a->dso), pmux_dso_path(b->dso));
}

struct pmux_nameless *pmux_nameless_files(const struct pmux_intern *intern, size_t *count)
{
	struct pmux_nameless *files = NULL;
	struct pmux_hashmap met;	/* a DSO -> its named and its nameless functions */

	pmux_hashmap_init(&met, 1, 2);
	for (size_t i = 0; i < intern->syms.count; i++) {
		const struct pmux_sym *sym = pmux_pointer_of(*pmux_hashmap_values(&intern->syms, i));
		u64 dso = pmux_word_of(sym->dso);

		if (sym->symbol)
			pmux_hashmap_at(&met, &dso)[sym->symbol->nameless]++;
	}
	*count = 0;
	for (size_t i = 0; i < met.count; i++) {
		const u64 *functions = pmux_hashmap_values(&met, i);

		if (functions[true])
			*pmux_array_push(files, *count) = (struct pmux_nameless){
				.dso = pmux_pointer_of(*pmux_hashmap_key(&met, i)),
				.nameless = functions[true],
				.named = functions[false],
			};
	}
	pmux_hashmap_free(&met);
	if (files)
		qsort(files, *count, sizeof(*files), compare_files);
	return files;
}
