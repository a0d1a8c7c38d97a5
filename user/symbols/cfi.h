/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Call frame information (CFI): for an instruction, the rules that give its caller's registers.
 * Registers have DWARF's numbers. The canonical frame address (CFA) is the caller's stack pointer.
 */
#ifndef PMUX_SYMBOLS_CFI_H
#define PMUX_SYMBOLS_CFI_H

#include "symbols/symbols.h"

/* The registers that can have a rule. On both architectures, the general ones are among them. */
#define PMUX_CFI_COLUMNS	32

enum { PMUX_ARM64_FP = 29, PMUX_ARM64_LR = 30, PMUX_ARM64_SP = 31, PMUX_ARM64_VG = 46 };
enum { PMUX_X86_FP = 6, PMUX_X86_SP = 7 };

enum pmux_cfi_kind {
	PMUX_CFI_UNDEFINED,
	PMUX_CFI_REGISTER,		/* register @base, plus @offset */
	PMUX_CFI_SAVED,			/* in memory, at the CFA plus @offset */
	PMUX_CFI_VALUE_OF,		/* the result of @expression */
	PMUX_CFI_SAVED_AT,		/* in memory, at the result of @expression */
};

/* Rows are compared as bytes, so these two have no padding. */
struct pmux_cfi_rule {
	u8 kind;			/* enum pmux_cfi_kind */
	u8 column;			/* the register that it restores */
	u16 base;
	u32 size;			/* of @expression */
	union {
		s64 offset;
		const u8 *expression;
	};
};

struct pmux_cfi_row {
	struct pmux_cfi_rule cfa;
	struct pmux_cfi_rule pc;	/* undefined in a thread's first function */
	u32 is_signal;			/* a handler returns here, so @pc was interrupted */
	u32 nr_rules;			/* a register that has none keeps its value */
	struct pmux_cfi_rule rules[PMUX_CFI_COLUMNS];
};

/*
 * The row for @offset, from .eh_frame or .debug_frame; or NULL. Where an arm64 program's
 * tables are absent or stale, it is worked out from the instructions. Answers are not cached.
 */
const struct pmux_cfi_row *pmux_dso_cfi_row(struct pmux_dso *dso, u64 offset);

/* Say that register @column is saved at the CFA plus @offset. It must have no rule yet. */
void pmux_cfi_row_save(struct pmux_cfi_row *row, unsigned int column, s64 offset);
/* Is frame pointer @fp saved just below the return address, as following frame pointers needs? */
bool pmux_cfi_row_has_frame_record(const struct pmux_cfi_row *row, unsigned int fp);

#endif
