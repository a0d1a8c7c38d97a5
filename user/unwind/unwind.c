// SPDX-License-Identifier: GPL-2.0-only
#include "unwind/unwind.h"

#define NO_NUMBER	UINT8_MAX
#define RECORD_BYTES	16		/* a frame pointer and a return address */

/* perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, the flags, six segments, and r8 to r15. */
static const u8 x86_numbers[] = {
	0, 3, 2, 1, 4, 5, 6, 7, 16, [9 ... 15] = NO_NUMBER, 8, 9, 10, 11, 12, 13, 14, 15,
};

static const struct pmux_arch arches[] = {
	{
		.name = "aarch64", .nr_registers = PMUX_ARM64_VG + 1, .perf_sp = 31, .perf_pc = 32,
		.sp = PMUX_ARM64_SP, .fp = PMUX_ARM64_FP, .has_link_register = true,
	}, {
		.name = "x86_64", .dwarf_numbers = x86_numbers,
		.nr_registers = ARRAY_SIZE(x86_numbers), .perf_sp = 7, .perf_pc = 8,
		.sp = PMUX_X86_SP, .fp = PMUX_X86_FP,
	},
};

const struct pmux_arch *pmux_arch_find(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(arches); i++)
		if (!strcmp(name, arches[i].name))
			return &arches[i];
	return NULL;
}

bool pmux_can_unwind(const struct pmux_arch *arch, const struct pmux_perf_event *event,
		     const struct pmux_user_state *user)
{
	const u64 fields = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
	u64 mask = event->attr.sample_regs_user;

	return arch && user->registers && (event->attr.sample_type & fields) == fields &&
	       (mask & BIT_ULL(arch->perf_sp)) && (mask & BIT_ULL(arch->perf_pc));
}

bool pmux_unwind_start(struct pmux_unwinder *unwinder, const struct pmux_arch *arch,
		       const struct pmux_perf_event *event, const struct pmux_user_state *user)
{
	struct pmux_cfi_state *state = &unwinder->state;
	u64 mask = event->attr.sample_regs_user;

	if (!pmux_can_unwind(arch, event, user))
		return false;
	*unwinder = (struct pmux_unwinder){
		.arch = arch,
		.state = {
			.sp = arch->sp,
			.stack = user->stack,
			.stack_size = user->stack_size,
		},
	};
	mask &= BIT_ULL(arch->nr_registers) - 1;
	for (size_t index = 0; mask; mask &= mask - 1, index++) {
		unsigned int bit = __builtin_ctzll(mask);
		unsigned int number = arch->dwarf_numbers ? arch->dwarf_numbers[bit] : bit;
		u64 value = pmux_word_at(user->registers, index);

		if (bit == arch->perf_pc)
			state->pc = value;
		if (number == NO_NUMBER)
			continue;
		state->registers[number] = value;
		state->known |= BIT_ULL(number);
	}
	state->stack_start = state->registers[arch->sp];
	return true;
}

static struct pmux_cfi_rule frame_pointer_plus(const struct pmux_arch *arch, s64 offset)
{
	return (struct pmux_cfi_rule){
		.kind = PMUX_CFI_REGISTER, .base = arch->fp, .offset = offset,
	};
}

static bool step_by_frame_pointer(struct pmux_unwinder *unwinder)
{
	struct pmux_cfi_row row = {
		.cfa = frame_pointer_plus(unwinder->arch, RECORD_BYTES),
		.pc = { .kind = PMUX_CFI_SAVED, .offset = -RECORD_BYTES / 2 },
	};

	pmux_cfi_row_save(&row, unwinder->arch->fp, -RECORD_BYTES);
	return pmux_cfi_step(&unwinder->state, &row);
}

/*
 * An arm64 frame record can be anywhere in its frame, so following one does not give the caller's
 * stack pointer. If the caller has a record too, the frame pointer tells where its frame is.
 */
static bool step_by_row(struct pmux_unwinder *unwinder, const struct pmux_cfi_row *row)
{
	struct pmux_cfi_row anchored;

	if (!unwinder->sp_is_guess || !pmux_cfi_row_has_frame_record(row, unwinder->arch->fp))
		return pmux_cfi_step(&unwinder->state, row);
	anchored = *row;
	anchored.cfa = frame_pointer_plus(unwinder->arch, (s64)(sizeof(u64) - row->pc.offset));
	return pmux_cfi_step(&unwinder->state, &anchored);
}

bool pmux_unwind_step(struct pmux_unwinder *unwinder, const struct pmux_cfi_row *row)
{
	struct pmux_cfi_state *state = &unwinder->state;
	bool is_signal = row && row->is_signal, was_return = unwinder->is_return;
	u64 sp = state->registers[state->sp];

	if (!(row ? step_by_row(unwinder, row) : step_by_frame_pointer(unwinder)))
		return false;
	unwinder->is_return = !is_signal;
	unwinder->sp_is_guess = !row && unwinder->arch->has_link_register;
	if (is_signal)
		return true;
	/* The call overwrote the caller's own link register. */
	if (unwinder->arch->has_link_register)
		state->known &= ~BIT_ULL(PMUX_ARM64_LR);
	/* A function that keeps its return address in a register needs no stack. It serves once. */
	if (row && row->pc.kind == PMUX_CFI_REGISTER && state->registers[state->sp] == sp) {
		state->known &= ~BIT_ULL(row->pc.base);
		return true;
	}
	/* The stack grows down, and any other function that has made a call has used some. */
	return state->registers[state->sp] >= sp + was_return;
}
