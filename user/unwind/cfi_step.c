// SPDX-License-Identifier: GPL-2.0-only
/* Applying a row, and evaluating the DWARF expressions that some of its rules have. */
#include <dwarf.h>
#include <string.h>

#include "unwind/cfi_step.h"
#include "util/bytes.h"

#define MAX_OPERANDS	16

struct evaluation {
	struct pmux_cfi_state *state;
	struct pmux_bytes code;		/* what is left of the expression */
	u64 operands[MAX_OPERANDS];
	size_t depth;
	bool failed;
};

static bool read_stack(struct pmux_cfi_state *state, u64 address, u64 *value)
{
	u64 at = address - state->stack_start;

	if (at < state->stack_size && state->stack_size - at >= sizeof(*value)) {
		memcpy(value, state->stack + at, sizeof(*value));
		return true;
	}
	state->read_past_stack |= address >= state->stack_start;
	return false;
}

static bool read_register(const struct pmux_cfi_state *state, u64 number, u64 offset, u64 *value)
{
	if (number >= PMUX_CFI_REGISTERS || !(state->known & BIT_ULL(number)))
		return false;
	*value = state->registers[number] + offset;
	return true;
}

static void push(struct evaluation *run, u64 value)
{
	run->failed |= run->depth == MAX_OPERANDS;
	if (!run->failed)
		run->operands[run->depth++] = value;
}

static u64 pop(struct evaluation *run)
{
	run->failed |= !run->depth;
	return run->failed ? 0 : run->operands[--run->depth];
}

static u64 binary_result(struct evaluation *run, u8 atom)
{
	u64 right = pop(run), left = pop(run);

	switch (atom) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_ge:
		return (s64)left >= (s64)right;
	}
	run->failed = true;
	return 0;
}

/* DW_OP_const1u and the seven after it: unsigned and signed in turn, of 1, 2, 4 and 8 bytes. */
static u64 take_constant(struct pmux_bytes *code, u8 atom)
{
	unsigned int form = atom - DW_OP_const1u, size = 1U << form / 2;
	u64 value = pmux_take_number(code, size), sign = BIT_ULL(8 * size - 1);

	return form % 2 ? (value ^ sign) - sign : value;
}

static u64 register_plus_offset(struct evaluation *run, u64 number)
{
	u64 value = 0;

	run->failed |= !read_register(run->state, number, pmux_take_leb128(&run->code, true),
				      &value);
	return value;
}

/* These are the operations that compilers, linkers and C libraries put in their tables. */
static u64 result_of(struct evaluation *run, u8 atom)
{
	u64 value;

	switch (atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return atom - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_const8s:
		return take_constant(&run->code, atom);
	case DW_OP_constu:
	case DW_OP_consts:
		return pmux_take_leb128(&run->code, atom == DW_OP_consts);
	case DW_OP_plus_uconst:
		return pop(run) + pmux_take_leb128(&run->code, false);
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_plus_offset(run, atom - DW_OP_breg0);
	case DW_OP_bregx:
		return register_plus_offset(run, pmux_take_leb128(&run->code, false));
	case DW_OP_deref:
		value = pop(run);
		run->failed = run->failed || !read_stack(run->state, value, &value);
		return value;
	default:
		return binary_result(run, atom);
	}
}

static bool evaluate(struct pmux_cfi_state *state, const struct pmux_cfi_rule *rule, u64 cfa,
		     u64 *value)
{
	struct evaluation run = {
		.state = state, .code = { .data = rule->expression, .size = rule->size },
	};

	push(&run, cfa);
	while (run.code.size && !run.failed) {
		u8 atom = pmux_take_number(&run.code, 1);

		if (atom == DW_OP_drop)
			pop(&run);
		else
			push(&run, result_of(&run, atom));
	}
	*value = pop(&run);
	return rule->size && !run.failed && !run.code.overrun;
}

static inline bool apply(struct pmux_cfi_state *state, const struct pmux_cfi_rule *rule, u64 cfa,
			 u64 *value)
{
	switch (rule->kind) {
	case PMUX_CFI_SAVED:
		return read_stack(state, cfa + rule->offset, value);
	case PMUX_CFI_REGISTER:
		return read_register(state, rule->base, rule->offset, value);
	case PMUX_CFI_VALUE_OF:
		return evaluate(state, rule, cfa, value);
	case PMUX_CFI_SAVED_AT:
		return evaluate(state, rule, cfa, value) && read_stack(state, *value, value);
	default:
		return false;
	}
}

bool pmux_cfi_step(struct pmux_cfi_state *state, const struct pmux_cfi_row *row)
{
	u64 values[PMUX_CFI_COLUMNS], known = state->known | BIT_ULL(state->sp);
	u64 cfa, pc;

	if (!apply(state, &row->cfa, 0, &cfa) || !apply(state, &row->pc, cfa, &pc))
		return false;
	for (u32 i = 0; i < row->nr_rules; i++) {
		const struct pmux_cfi_rule *rule = &row->rules[i];

		values[i] = state->registers[rule->column];
		/* x86's tables still name a slot once it is popped, and so is below the copy. */
		if (rule->kind == PMUX_CFI_SAVED && cfa + rule->offset < state->stack_start)
			continue;
		if (apply(state, rule, cfa, &values[i]))
			known |= BIT_ULL(rule->column);
		else
			known &= ~BIT_ULL(rule->column);
	}
	state->pc = pc;
	state->known = known;
	state->registers[state->sp] = cfa;
	for (u32 i = 0; i < row->nr_rules; i++)
		state->registers[row->rules[i].column] = values[i];
	return true;
}
