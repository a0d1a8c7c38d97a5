/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rows of call frame information, worked out from arm64 instructions, for code whose tables are
 * absent or stale. The functions that return bool fill in @row only if they return true.
 */
#ifndef PMUX_SYMBOLS_ARM64_FRAME_H
#define PMUX_SYMBOLS_ARM64_FRAME_H

#include "symbols/cfi.h"

/* Is @row that of a function's first instruction, with nothing on the stack? */
bool pmux_arm64_row_is_entry(const struct pmux_cfi_row *row);
/* Add to such a @row what the instructions just before @offset have pushed. */
void pmux_arm64_prologue_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row);

/* Does the straight line that leads to @offset load register @number from the stack? */
bool pmux_arm64_follows_load(struct pmux_dso *dso, u64 offset, unsigned int number);
/* If a straight line leads from @offset to a return or a tail call, which is @distance on. */
bool pmux_arm64_epilogue_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row,
			     u64 *distance);
/* Does @row describe a frame that must be gone by the return or tail call at @offset? */
bool pmux_arm64_row_is_stale_at_exit(struct pmux_dso *dso, u64 offset,
				     const struct pmux_cfi_row *row);

/* If @offset is the code that a signal handler returns to, or just before it. */
bool pmux_arm64_signal_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row);
/* For code with no table, such as the vDSO and the PLT. @address is that of @offset in the file. */
bool pmux_arm64_row_from_code(struct pmux_dso *dso, u64 offset, u64 address,
			      struct pmux_cfi_row *row);

#endif
