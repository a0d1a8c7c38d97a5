/* SPDX-License-Identifier: GPL-2.0-only */
/* What an A64 instruction does to the general registers, and which memory it accesses. */
#ifndef PMUX_DATATYPE_INSN_H
#define PMUX_DATATYPE_INSN_H

#include "util/base.h"

/* After x0 to x30. An instruction's 31 is one of these two, depending on the operand. */
enum { PMUX_REG_SP = 31, PMUX_REG_ZERO, PMUX_REGS };

enum pmux_insn_op {
	PMUX_A64_NOTHING,		/* that is followed here; see @clobbers */
	PMUX_A64_NUMBER,		/* rd = something that is no pointer */
	PMUX_A64_ADDRESS,		/* rd = imm, an address in the file */
	PMUX_A64_ADD,			/* rd = rn + rm * scale + imm */
	PMUX_A64_MULTIPLY,		/* rd = rn + rm * ra * scale */
	PMUX_A64_SELECT,		/* rd = rn, or rm + imm */
	PMUX_A64_ACCESS,		/* memory at rn + rm * scale + imm */
	PMUX_A64_COMPARE,		/* with imm */
	PMUX_A64_BRANCH,		/* these three go to imm */
	PMUX_A64_BRANCH_IF,
	PMUX_A64_CALL,
	PMUX_A64_BRANCH_TO_REGISTER,	/* these two go to rn */
	PMUX_A64_CALL_REGISTER,
	PMUX_A64_END,			/* a return, or a trap */
};

/* An operand that the instruction lacks is PMUX_REG_ZERO. */
struct pmux_a64 {
	enum pmux_insn_op op;
	u8 rd, rn, rm, ra;
	bool narrow;			/* the result has 32 bits */
	bool extends, extends_sign;	/* only the low bits of rm are used */
	s64 scale, imm;			/* a scale of 0 is a right shift */
	u32 clobbers;			/* a bit for each register that gets an unknown value */

	/* Accesses only. */
	u8 size;			/* bytes in all */
	u8 count;			/* registers, which each take an equal part */
	u8 rt[2];			/* those that are general ones, and are plainly moved */
	bool loads, stores, vector;
	s64 writeback;			/* is added to rn afterwards */
};

/* @address is the instruction's own. An access of SVE, or a prefetch, counts as none. */
struct pmux_a64 pmux_a64_decode(u32 word, u64 address);
/* Is it a b or a bl to @target? */
bool pmux_a64_branches_to(u32 word, u64 address, u64 target);

#endif
