/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of source files. For one thread at a time. */
#ifndef PMUX_SYMBOLS_SOURCE_TEXT_H
#define PMUX_SYMBOLS_SOURCE_TEXT_H

#include "symbols/symbols.h"

/* The text of a frame's line, without its indentation; or NULL. */
const char *pmux_dso_source_text(struct pmux_dso *dso,
				 const struct pmux_source_frame *frame);
/* Give an archive the lines that have been asked for, and no others. */
void pmux_source_carry(struct pmux_symbols *symbols);

void pmux_source_file_free(void *node);

#endif
