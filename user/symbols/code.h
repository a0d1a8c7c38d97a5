/* SPDX-License-Identifier: GPL-2.0-only */
/* An object's instructions and source text. For one thread at a time. */
#ifndef PMUX_SYMBOLS_CODE_H
#define PMUX_SYMBOLS_CODE_H

#include "symbols/symbols.h"

struct pmux_instruction {
	u64 offset;
	char *text;
};

struct pmux_listing {
	struct pmux_instruction *instructions;
	size_t count;
	char *failure;		/* why there are none, and the cure */
};

struct pmux_listing pmux_dso_disassemble(struct pmux_dso *object,
					 const struct pmux_symbol *function);
void pmux_listing_free(struct pmux_listing *listing);

/* How many bytes the arm64 load or store at @offset moves; 0 if unknown. */
unsigned int pmux_dso_access_size(struct pmux_dso *object, u64 offset);

/* The text of a frame's line, without its indentation; or NULL. */
const char *pmux_dso_source_text(struct pmux_dso *object,
				 const struct pmux_source_frame *frame);

/* What lies @within a variable, as a new string such as "stats[2].hits"; or NULL. */
char *pmux_dso_member(struct pmux_dso *object, const struct pmux_symbol *variable,
		      u64 within);

#endif
