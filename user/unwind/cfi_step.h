/* SPDX-License-Identifier: GPL-2.0-only */
/* Applying a row of call frame information to a frame's registers and a copy of its stack. */
#ifndef PMUX_UNWIND_CFI_STEP_H
#define PMUX_UNWIND_CFI_STEP_H

#include "symbols/cfi.h"

#define PMUX_CFI_REGISTERS	64

struct pmux_cfi_state {
	u64 pc;
	u64 registers[PMUX_CFI_REGISTERS];
	u64 known;			/* a bit for each of @registers */
	unsigned int sp;		/* the stack pointer's number */

	const u8 *stack;
	u64 stack_start, stack_size;
	bool read_past_stack;		/* a rule needed more than was copied */
};

/* Make @state the caller's. False, with its registers unchanged, if the rules cannot be applied. */
bool pmux_cfi_step(struct pmux_cfi_state *state, const struct pmux_cfi_row *row);

#endif
