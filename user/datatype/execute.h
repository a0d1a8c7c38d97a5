/* SPDX-License-Identifier: GPL-2.0-only */
/* What one instruction does to what is known of the registers and the spill slots. */
#ifndef PMUX_DATATYPE_EXECUTE_H
#define PMUX_DATATYPE_EXECUTE_H

#include "datatype/access.h"
#include "datatype/function.h"

#define PMUX_SLOTS_MAX	128
#define PMUX_SLOT_BYTES	8

struct pmux_machine_state {
	const struct pmux_function *function;
	u64 slots[PMUX_SLOTS_MAX];	/* where those that are followed are in the frame */
	size_t nr_slots;
	struct pmux_value values[PMUX_REGS + PMUX_SLOTS_MAX];
};

/* Before step @at, take in what DWARF says there. */
void pmux_state_apply_hints(struct pmux_machine_state *state, size_t at);
/* These two are for a step that has a size of access, before it is executed. */
struct pmux_value pmux_state_address(struct pmux_machine_state *state, size_t at);
struct pmux_access pmux_state_access(struct pmux_machine_state *state, size_t at);
void pmux_state_execute(struct pmux_machine_state *state, size_t at);

#endif
