// SPDX-License-Identifier: GPL-2.0-only
/* libdw parses DWARF's expressions, and leaves it to its callers to evaluate them. */
#include <dwarf.h>
#include <string.h>

#include "unwind/cfi_step.h"
#include "util/alloc.h"

#define MAX_OPERANDS	16

struct evaluation {
	struct pmux_cfi_state *state;
	u64 cfa;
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

/* These are the operations that compilers, linkers and C libraries put in their tables. */
static u64 result_of(struct evaluation *run, const Dwarf_Op *op)
{
	u64 value = 0;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return op->atom - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts:
		return op->number;
	case DW_OP_call_frame_cfa:
		return run->cfa;
	case DW_OP_plus_uconst:
		return pop(run) + op->number;
	case DW_OP_breg0 ... DW_OP_breg31:
		run->failed |= !read_register(run->state, op->atom - DW_OP_breg0, op->number,
					      &value);
		return value;
	case DW_OP_bregx:
		run->failed |= !read_register(run->state, op->number, op->number2, &value);
		return value;
	case DW_OP_deref:
		value = pop(run);
		run->failed = run->failed || !read_stack(run->state, value, &value);
		return value;
	default:
		return binary_result(run, op->atom);
	}
}

static bool evaluate(struct pmux_cfi_state *state, const struct pmux_cfi_rule *rule, u64 cfa,
		     u64 *value)
{
	struct evaluation run = { .state = state, .cfa = cfa };

	pmux_array_for_each(op, rule->ops, rule->nr_ops) {
		if (op->atom == DW_OP_drop)
			pop(&run);
		else
			push(&run, result_of(&run, op));
	}
	*value = pop(&run);
	return !run.failed;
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
