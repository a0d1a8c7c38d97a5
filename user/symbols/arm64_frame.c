// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every path from an instruction to its function's return undoes the same frame. So following
 * one path, and noting what it does to the stack pointer and loads from the stack, tells where
 * the caller's registers are now.
 */
#include "symbols/arm64.h"
#include "symbols/arm64_frame.h"
#include "symbols/dso.h"

#define MAX_STRAIGHT_LINE	32
#define MAX_PATH		512
#define FIRST_PRESERVED		19

#define MOV_X8_SIGRETURN	0xd2801168
#define SVC_0			0xd4000001
/* Where x0 to x30, sp and pc are in the kernel's struct rt_sigframe. */
#define SIGFRAME_REGISTERS	312

/* What an instruction does, as far as the frame is concerned. */
struct effect {
	enum {
		PLAIN,
		LOAD,			/* these two only through the stack pointer */
		STORE,
		CALL,
		JUMP,
		CONDITIONAL_JUMP,
		INDIRECT_JUMP,
		RETURN,
		UNKNOWN,		/* it may change sp or x30 in a way that is not followed */
	} kind;
	s64 offset;			/* of a jump's target, or of the access from the old sp */
	s64 sp_change;
	u8 registers[2];		/* the 64-bit general ones that are loaded or stored */
	u8 nr_registers;
};

static s64 signed_field(u32 word, unsigned int lowest, unsigned int width)
{
	u64 sign = BIT_ULL(width - 1);

	return (s64)(((word >> lowest & (2 * sign - 1)) ^ sign) - sign);
}

static struct effect branch_effect(u32 word)
{
	if ((word & 0x7c000000) == 0x14000000)		/* b, bl */
		return (struct effect){ .kind = word >> 31 ? CALL : JUMP,
					.offset = 4 * signed_field(word, 0, 26) };
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cc, cbz */
		return (struct effect){ .kind = CONDITIONAL_JUMP,
					.offset = 4 * signed_field(word, 5, 19) };
	if ((word & 0x7e000000) == 0x36000000)		/* tbz */
		return (struct effect){ .kind = CONDITIONAL_JUMP,
					.offset = 4 * signed_field(word, 5, 14) };
	if (word == 0xd65f03c0 || (word & ~0x400) == 0xd65f0bff)	/* ret, retaa, retab */
		return (struct effect){ .kind = RETURN };
	if ((word & 0xfedf0000) == 0xd61f0000)		/* br, blr, with or without a key */
		return (struct effect){ .kind = word & BIT_ULL(21) ? CALL : INDIRECT_JUMP };
	/* Hints, barriers and system registers; or else traps and other returns. */
	return (struct effect){
		.kind = ((word >> 24) == 0xd5 && (word & 31) != PMUX_ARM64_LR) || word == SVC_0 ?
			PLAIN : UNKNOWN,
	};
}

/* The forms with an immediate offset. Bits 10 and 11, or 23 and 24, say whether they write back. */
static struct effect access_effect(u32 word)
{
	bool pair = (word & 0x38000000) == 0x28000000, vector = word & BIT_ULL(26);
	bool single = (word & 0x39000000) == 0x39000000 || (word & 0x39200000) == 0x38000000;
	unsigned int first = word & 31, second = word >> 10 & 31, size = word >> 30;
	unsigned int mode = pair ? word >> 23 & 3 : word & BIT_ULL(24) ? 0 : word >> 10 & 3;
	struct effect effect = { .kind = word & BIT_ULL(22) ? LOAD : STORE };

	if ((word >> 5 & 31) != PMUX_ARM64_SP || !(pair || single)) {
		bool uses_lr = first == PMUX_ARM64_LR || (pair && second == PMUX_ARM64_LR);

		return (struct effect){ .kind = uses_lr && !vector ? UNKNOWN : PLAIN };
	}
	if (pair)
		effect.offset = signed_field(word, 15, 7) * (4 << (vector ? size : size >> 1));
	else if (word & BIT_ULL(24))
		effect.offset = (word >> 10 & 0xfff) << size;
	else
		effect.offset = signed_field(word, 12, 9);
	if (mode & 1)
		effect.sp_change = effect.offset;
	if (mode == 1)
		effect.offset = 0;
	if (!vector && size == (pair ? 2 : 3)) {
		effect.registers[0] = first;
		effect.registers[1] = second;
		effect.nr_registers = 1 + pair;
	}
	return effect;
}

static struct effect effect_at(struct pmux_dso *dso, u64 offset)
{
	u32 word = pmux_dso_instruction(dso, offset);
	bool compares = (word & 0x3f000000) == 0x31000000 || (word & 0x3f000000) == 0x2b000000;
	s64 amount = (s64)(word >> 10 & 0xfff) << (word & BIT_ULL(22) ? 12 : 0);
	bool vector = (word & 0x0e000000) == 0x0e000000;

	if ((word & 0x1c000000) == 0x14000000)
		return branch_effect(word);
	if ((word & 0x0a000000) == 0x08000000)
		return access_effect(word);
	if ((word & 0xbf8003ff) == 0x910003ff)		/* add or sub sp, sp, #N */
		return (struct effect){ .sp_change = word & BIT_ULL(30) ? -amount : amount };
	/* tst discards its result too. */
	compares |= (word & 0x7f800000) == 0x72000000 || (word & 0x7f000000) == 0x6a000000;
	return (struct effect){
		.kind = word && (compares || vector || (word & 31) < PMUX_ARM64_LR) ? PLAIN : UNKNOWN,
	};
}

static struct pmux_cfi_row frameless_row(s64 stack_bytes)
{
	return (struct pmux_cfi_row){
		.cfa = { .kind = PMUX_CFI_REGISTER, .base = PMUX_ARM64_SP, .offset = stack_bytes },
		.pc = { .kind = PMUX_CFI_REGISTER, .base = PMUX_ARM64_LR },
	};
}

bool pmux_arm64_row_is_entry(const struct pmux_cfi_row *row)
{
	return row->cfa.kind == PMUX_CFI_REGISTER && row->cfa.base == PMUX_ARM64_SP &&
	       !row->cfa.offset && row->pc.kind == PMUX_CFI_REGISTER;
}

void pmux_arm64_prologue_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row)
{
	s64 pushed = 0, fp_slot = -1;

	for (u64 back = 4; back <= 4 * MAX_STRAIGHT_LINE && !(offset & 3); back += 4) {
		struct effect effect = effect_at(dso, offset - back);

		if (effect.sp_change > 0)
			return;
		if (effect.kind != PLAIN && effect.kind != STORE)
			break;
		pushed -= effect.sp_change;
		if (effect.nr_registers && effect.registers[0] == PMUX_ARM64_FP)
			fp_slot = pushed + effect.offset;
	}
	if (!pushed)
		return;
	*row = frameless_row(pushed);
	/* Of the registers that a prologue saves, it changes only this one. */
	if (fp_slot >= 0)
		pmux_cfi_row_save(row, PMUX_ARM64_FP, fp_slot - pushed);
}

/* What the instructions along a path have done. Offsets are from the stack pointer at its start. */
struct path {
	s64 sp;
	s64 slots[PMUX_CFI_COLUMNS];
	u32 loaded;			/* registers that got a value from before the path */
	u32 stored;			/* those that it saved itself, and so only loads back */
	bool lr_is_lost, stored_lr_is_lost;
};

static void follow(struct path *path, const struct effect *effect)
{
	for (unsigned int i = 0; i < effect->nr_registers; i++) {
		unsigned int number = effect->registers[i];
		bool is_lr = number == PMUX_ARM64_LR;

		if (effect->kind == STORE) {
			path->stored |= 1U << number;
			path->stored_lr_is_lost |= is_lr && path->lr_is_lost;
			continue;
		}
		if (!(path->stored & 1U << number)) {
			path->loaded |= 1U << number;
			path->slots[number] = path->sp + effect->offset + 8 * (s64)i;
		}
		if (is_lr)
			path->lr_is_lost = path->stored_lr_is_lost;
	}
	path->sp += effect->sp_change;
	path->lr_is_lost |= effect->kind == CALL;
}

/* The row for the start of a @path that has come to its function's exit. */
static bool row_of_path(const struct path *path, struct pmux_cfi_row *row)
{
	if (path->lr_is_lost || path->sp < 0)
		return false;
	*row = frameless_row(path->sp);
	for (unsigned int number = FIRST_PRESERVED; number < PMUX_ARM64_LR; number++)
		if (path->loaded & 1U << number)
			pmux_cfi_row_save(row, number, path->slots[number] - path->sp);
	if (path->loaded & 1U << PMUX_ARM64_LR)
		row->pc = (struct pmux_cfi_rule){
			.kind = PMUX_CFI_SAVED, .offset = path->slots[PMUX_ARM64_LR] - path->sp,
		};
	return true;
}

bool pmux_arm64_follows_load(struct pmux_dso *dso, u64 offset, unsigned int number)
{
	for (u64 back = 4; back <= 4 * MAX_STRAIGHT_LINE; back += 4) {
		struct effect effect = effect_at(dso, offset - back);

		if (effect.kind != PLAIN && effect.kind != LOAD)
			return false;
		for (unsigned int i = 0; i < effect.nr_registers; i++)
			if (effect.registers[i] == number)
				return true;
	}
	return false;
}

bool pmux_arm64_epilogue_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row,
			     u64 *distance)
{
	struct path path = {};

	for (*distance = 0; *distance < 4 * MAX_STRAIGHT_LINE && !(offset & 3); *distance += 4) {
		struct effect effect = effect_at(dso, offset + *distance);

		if (effect.kind == JUMP || effect.kind == INDIRECT_JUMP)
			return pmux_arm64_follows_load(dso, offset + *distance, PMUX_ARM64_LR) &&
			       row_of_path(&path, row);
		if (effect.kind != PLAIN && effect.kind != LOAD)
			return effect.kind == RETURN && row_of_path(&path, row);
		follow(&path, &effect);
	}
	return false;
}

/* A jump may lead to the rest of the epilogue, with a part of the frame still on the stack. */
bool pmux_arm64_row_is_stale_at_exit(struct pmux_dso *dso, u64 offset,
				     const struct pmux_cfi_row *row)
{
	if (effect_at(dso, offset).kind == RETURN)
		return !pmux_arm64_row_is_entry(row);
	return row->pc.kind == PMUX_CFI_SAVED;
}

bool pmux_arm64_signal_row(struct pmux_dso *dso, u64 offset, struct pmux_cfi_row *row)
{
	u64 start = roundup(offset, 4);

	if (pmux_dso_instruction(dso, start) == SVC_0)
		start -= 4;
	if (pmux_dso_instruction(dso, start) != MOV_X8_SIGRETURN ||
	    pmux_dso_instruction(dso, start + 4) != SVC_0)
		return false;
	*row = frameless_row(0);
	row->is_signal = true;
	for (unsigned int number = 0; number <= PMUX_ARM64_SP; number++)
		pmux_cfi_row_save(row, number, SIGFRAME_REGISTERS + 8 * number);
	row->pc = (struct pmux_cfi_rule){
		.kind = PMUX_CFI_SAVED, .offset = SIGFRAME_REGISTERS + 8 * (PMUX_ARM64_SP + 1),
	};
	return true;
}

static bool is_in_plt(struct pmux_dso *dso, u64 address)
{
	pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
	pmux_dso_load(dso, PMUX_PART_PLT);
	return pmux_symtab_find(&dso->plt, address);
}

/* A conditional jump is taken every other time that it is met, which leads out of loops. */
static bool is_taken(u64 *met, size_t *count, u64 offset)
{
	bool taken = false;

	for (size_t i = 0; i < *count; i++)
		taken ^= met[i] == offset;
	met[(*count)++] = offset;
	return taken;
}

bool pmux_arm64_row_from_code(struct pmux_dso *dso, u64 offset, u64 address,
			      struct pmux_cfi_row *row)
{
	u64 met[MAX_PATH], at = offset & ~3ULL;
	struct path path = {};
	size_t nr_met = 0;

	for (unsigned int steps = 0; steps < MAX_PATH; steps++) {
		struct effect effect = effect_at(dso, at);

		if (effect.kind == INDIRECT_JUMP)
			return (is_in_plt(dso, address + at - offset) ||
				pmux_arm64_follows_load(dso, at, PMUX_ARM64_LR)) &&
			       row_of_path(&path, row);
		if (effect.kind == RETURN || effect.kind == UNKNOWN)
			return effect.kind == RETURN && row_of_path(&path, row);
		follow(&path, &effect);
		if (effect.kind == JUMP ||
		    (effect.kind == CONDITIONAL_JUMP && is_taken(met, &nr_met, at)))
			at += effect.offset;
		else
			at += 4;
	}
	return false;
}
