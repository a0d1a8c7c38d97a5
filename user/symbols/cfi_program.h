/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's entry in an unwind table is a small program, which builds the row of each address. */
#ifndef PMUX_SYMBOLS_CFI_PROGRAM_H
#define PMUX_SYMBOLS_CFI_PROGRAM_H

#include "elf/frame_table.h"
#include "symbols/cfi.h"

/* False if @table has no entry for @address, or a damaged one. @row may point into @table. */
bool pmux_cfi_program_run(const struct pmux_frame_table *table, u64 address,
			  struct pmux_cfi_row *row);

#endif
