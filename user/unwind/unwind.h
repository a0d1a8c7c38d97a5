/* SPDX-License-Identifier: GPL-2.0-only */
/* Stepping from frame to frame in a sample's copy of the user stack. */
#ifndef PMUX_UNWIND_UNWIND_H
#define PMUX_UNWIND_UNWIND_H

#include "perfdata/records.h"
#include "unwind/cfi_step.h"

struct pmux_arch {
	const char *name;		/* as uname has it */
	const u8 *dwarf_numbers;	/* of perf's registers; NULL if they are the same */
	unsigned int nr_registers, perf_sp, perf_pc;	/* in perf's numbers */
	unsigned int sp, fp;		/* in DWARF's */
	bool has_link_register;
};

struct pmux_unwinder {
	const struct pmux_arch *arch;
	struct pmux_cfi_state state;
	bool is_return;			/* state.pc follows a call, and was not interrupted */
	bool sp_is_guess;		/* the last step went by the frame pointer */
};

/* NULL for an architecture that pmux cannot unwind. @name may be NULL. */
const struct pmux_arch *pmux_arch_find(const char *name);
/* Whether a sample has the registers that unwinding starts from. @arch may be NULL. */
bool pmux_can_unwind(const struct pmux_arch *arch, const struct pmux_perf_event *event,
		     const struct pmux_user_state *user);

/* Start at the innermost frame. False if the sample cannot be unwound. */
bool pmux_unwind_start(struct pmux_unwinder *unwinder, const struct pmux_arch *arch,
		       const struct pmux_perf_event *event, const struct pmux_user_state *user);
/* Go to the caller, by @row or, if that is NULL, by the frame pointer. False if that fails. */
bool pmux_unwind_step(struct pmux_unwinder *unwinder, const struct pmux_cfi_row *row);

#endif
