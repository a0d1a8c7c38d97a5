// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/dso.h"
#include "symbols/generated.h"
#include "util/alloc.h"

struct pmux_dso *pmux_symbols_generated(struct pmux_symbols *symbols,
					const struct pmux_generated *function)
{
	struct pmux_dso *dso = pmux_dso_new(&(struct pmux_dso){
		.symbols = symbols,
		.kind = PMUX_DSO_GENERATED,
		.mapped = { .path = function->owner, .kernel = function->kernel },
		.own_symbols = true,
		.loaded = BIT_ULL(PMUX_PART_FUNCTIONS),
	});

	dso->generated = pmux_calloc(1, sizeof(*function));
	*dso->generated = *function;
	pmux_symtab_add(&dso->functions, function->start, function->size, function->name);
	*pmux_array_push(symbols->generated, symbols->nr_generated) = dso;
	return dso;
}

const u8 *pmux_generated_bytes(const struct pmux_generated *function, u64 offset, u64 *size)
{
	offset -= function->start;
	if (!function->code || offset >= function->size)
		return NULL;
	*size = MIN(*size, function->size - offset);
	return function->code + offset;
}

bool pmux_generated_source(const struct pmux_generated *function, u64 offset,
			   struct pmux_source_frame *frame)
{
	const struct pmux_generated_line *lines = function->lines;
	size_t low = 0, high = function->nr_lines;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (lines[middle].address <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		*frame = (struct pmux_source_frame){ function->name, lines[low - 1].file,
						     lines[low - 1].line };
	return low;
}
