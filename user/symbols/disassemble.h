/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's instructions, from objdump. For one thread at a time. */
#ifndef PMUX_SYMBOLS_DISASSEMBLE_H
#define PMUX_SYMBOLS_DISASSEMBLE_H

#include "symbols/symbols.h"

/* A listing ends after this much of a function. */
#define PMUX_FUNCTION_BYTES_MAX (4 << 20)

struct pmux_instruction {
	u64 offset;
	char *text;
};

struct pmux_listing {
	struct pmux_instruction *instructions;
	size_t count;
	char *failure;		/* why there are none, and the hint */
};

struct pmux_listing pmux_dso_disassemble(struct pmux_dso *dso,
					 const struct pmux_symbol *function);
void pmux_listing_free(struct pmux_listing *listing);

#endif
