/* SPDX-License-Identifier: GPL-2.0-only */
/* One function's instructions, and what DWARF says of its variables at each of them. */
#ifndef PMUX_DATATYPE_FUNCTION_H
#define PMUX_DATATYPE_FUNCTION_H

#include "datatype/dwarf_type.h"
#include "datatype/insn.h"
#include "datatype/value.h"

/* A variable is in a register, or has been spilled to a slot of the frame. */
struct pmux_hint {
	struct pmux_value value;
	u64 slot;			/* from the stack pointer on entry, if @reg is PMUX_REGS */
	u8 reg;
};

struct pmux_step {
	u64 address;
	struct pmux_a64 insn;
	struct pmux_hint *hints;	/* that hold just before it */
	size_t nr_hints;
	const struct pmux_type *returns;	/* of a call; or NULL */
};

/* A variable that lives in the frame, during some steps. */
struct pmux_local {
	const char *name;
	const struct pmux_type *type;
	u64 start;			/* from the stack pointer on entry */
	size_t first, end;
};

struct pmux_function {
	struct pmux_type_reader *reader;
	Dwarf_Die die;			/* zeroed if it has none */
	struct pmux_step *steps;	/* by address, with gaps if it is in several parts */
	size_t nr_steps, entry;
	struct pmux_value argument;	/* x0 on entry, where DWARF cannot say */
	bool resizes_frame;		/* the stack pointer moves by more than constants */

	/* From pmux_flow_find_frame(). The first two are as they are after the prologue. */
	struct pmux_value sp, fp;
	u64 *escapes;			/* places in the frame whose address is taken */
	size_t nr_escapes;
	struct pmux_hashmap stored;	/* the set of slots that a register is stored in */

	/* From pmux_function_read_variables(), which needs those. */
	bool has_variables;
	struct pmux_local *locals;
	size_t nr_locals;
};

/* The function around @address in the file. False if there is none, or nothing says its types. */
bool pmux_function_read(struct pmux_function *function, struct pmux_type_reader *reader,
			u64 address);
void pmux_function_free(struct pmux_function *function);
/* The first step at or after @address, or the number of steps. */
size_t pmux_function_step(const struct pmux_function *function, u64 address);

/*
 * The compiler's helper for an atomic operation, such as __aarch64_ldadd8_relax, has no types of
 * its own. If one starts at @address, fill in the access that it makes for its caller.
 */
bool pmux_atomic_helper_access(struct pmux_dso *dso, u64 address, struct pmux_a64 *insn);

#endif
