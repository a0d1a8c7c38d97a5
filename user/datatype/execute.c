// SPDX-License-Identifier: GPL-2.0-only
#include "datatype/execute.h"
#include "datatype/locate.h"
#include "symbols/cfi.h"
#include "util/alloc.h"

/* x0 to x18, and the link register. */
#define CLOBBERED_BY_CALL	(GENMASK_ULL(18, 0) | BIT_ULL(PMUX_ARM64_LR))
/* So far past an address that is taken, a slot may be part of a temporary, and no spill. */
#define TEMPORARY_BYTES		16

static struct pmux_value *slot_at(struct pmux_machine_state *state, u64 offset)
{
	for (size_t i = 0; i < state->nr_slots; i++)
		if (state->slots[i] == offset)
			return &state->values[PMUX_REGS + i];
	return NULL;
}

static bool finds_frame(const struct pmux_machine_state *state, unsigned int reg)
{
	return reg == PMUX_REG_SP ||
	       (reg == PMUX_ARM64_FP && state->function->fp.kind == PMUX_VALUE_FRAME);
}

void pmux_state_apply_hints(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_step *step = &state->function->steps[at];

	pmux_array_for_each(hint, step->hints, step->nr_hints) {
		struct pmux_value *value = hint->reg == PMUX_REGS ? slot_at(state, hint->slot) :
					   &state->values[hint->reg];

		if (value && !finds_frame(state, hint->reg))
			*value = pmux_value_refine(state->function, at, *value, hint->value);
	}
}

static void set(struct pmux_machine_state *state, unsigned int reg, struct pmux_value value)
{
	if (reg != PMUX_REG_ZERO)
		state->values[reg] = value;
}

/* With @is_number, the instruction shows that it is one, by scaling it or using only a part. */
static struct pmux_value operand(struct pmux_machine_state *state, size_t at, unsigned int reg,
				 bool is_number)
{
	struct pmux_value *value = &state->values[reg];

	if (is_number && value->kind == PMUX_VALUE_UNKNOWN)
		*value = PMUX_SOME_NUMBER;
	if (value->kind == PMUX_VALUE_NUMBER && value->stride && !value->integer)
		value->integer = (at + 1) * PMUX_REGS + reg;
	return is_number && value->kind > PMUX_VALUE_NUMBER ? PMUX_SOME_NUMBER : *value;
}

/*
 * A compiler may reach one array from another, by adding the distance between them. The difference
 * of two pointers is therefore never a number, and nor is any sum with it.
 */
static struct pmux_value sum_of(struct pmux_machine_state *state, size_t at, bool narrow)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;
	struct pmux_value index = PMUX_SOME_NUMBER;

	if (insn->scale)
		index = pmux_value_scale(operand(state, at, insn->rm, narrow || insn->extends ||
						 (insn->scale != 1 && insn->scale != -1)), insn->scale);
	return pmux_value_moved(pmux_value_add(operand(state, at, insn->rn, narrow), index), insn->imm);
}

static struct pmux_value product_of(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;
	struct pmux_value a = operand(state, at, insn->rm, true), b = operand(state, at, insn->ra, true);
	struct pmux_value product = pmux_value_is_constant(b) ? pmux_value_scale(a, (s64)b.offset) :
				    pmux_value_is_constant(a) ? pmux_value_scale(b, (s64)a.offset) :
				    PMUX_SOME_NUMBER;

	return pmux_value_add(operand(state, at, insn->rn, insn->narrow),
			      pmux_value_scale(product, insn->scale));
}

static struct pmux_value result_of(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;

	switch (insn->op) {
	case PMUX_A64_ADDRESS:
		return pmux_value_exact(PMUX_VALUE_FILE, insn->imm);
	case PMUX_A64_ADD:
		return sum_of(state, at, insn->narrow);
	case PMUX_A64_MULTIPLY:
		return product_of(state, at);
	case PMUX_A64_SELECT:
		return pmux_value_join(state->function, at, operand(state, at, insn->rn, insn->narrow),
				       pmux_value_moved(operand(state, at, insn->rm, insn->narrow),
							insn->imm), false);
	default:
		return PMUX_SOME_NUMBER;
	}
}

struct pmux_value pmux_state_address(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;

	return insn->op == PMUX_A64_ACCESS ? sum_of(state, at, false) : state->values[insn->rn];
}

/* An access that is wider than a scalar shows a cast, unless it is that of a vectorised loop. */
static bool suits(const struct pmux_a64 *insn, struct pmux_place place)
{
	u64 size = place.type->size;

	if (!pmux_type_is_scalar(place.type))
		return place.type->kind != PMUX_TYPE_FUNCTION;
	return place.offset + insn->size / insn->count <= size || (insn->vector && size > 1);
}

struct pmux_access pmux_state_access(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_function *function = state->function;
	const struct pmux_a64 *insn = &function->steps[at].insn;
	struct pmux_value address = pmux_state_address(state, at);
	struct pmux_access access = pmux_value_locate(function, at, address);

	if (address.kind == PMUX_VALUE_FILE)
		access = (struct pmux_access){ .kind = PMUX_ACCESS_GLOBAL };
	else if (address.kind == PMUX_VALUE_POINTER && access.kind && !suits(insn, access.place))
		access = (struct pmux_access){};
	else if (address.kind == PMUX_VALUE_FRAME && !address.stride && finds_frame(state, insn->rn) &&
		 function->has_variables &&
		 pmux_frame_slot_is_private(function, address.offset, TEMPORARY_BYTES))
		access.kind = PMUX_ACCESS_SPILL;
	access.size = insn->size;
	return access;
}

static struct pmux_value *slot_of(struct pmux_machine_state *state, struct pmux_value address,
				  u64 size)
{
	return address.kind == PMUX_VALUE_FRAME && !address.stride && size == PMUX_SLOT_BYTES ?
	       slot_at(state, address.offset) : NULL;
}

static void forget_slots(struct pmux_machine_state *state, struct pmux_value address, u64 size)
{
	for (size_t i = 0; address.kind == PMUX_VALUE_FRAME && i < state->nr_slots; i++)
		if (state->slots[i] - address.offset < size ||
		    address.offset - state->slots[i] < PMUX_SLOT_BYTES)
			state->values[PMUX_REGS + i] = PMUX_UNKNOWN_VALUE;
}

static void execute_access(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;
	struct pmux_value address = pmux_state_address(state, at);
	u64 each = insn->size / insn->count;

	if (insn->stores)
		forget_slots(state, address, insn->size);
	for (unsigned int i = 0; !insn->vector && i < insn->count; i++) {
		struct pmux_value *slot = slot_of(state, address, each);

		if (insn->loads)
			set(state, insn->rt[i],
			    slot ? *slot : pmux_value_load(state->function, at, address, each));
		else if (slot)
			*slot = state->values[insn->rt[i]];
		address = pmux_value_moved(address, each);
	}
	state->values[insn->rn] = pmux_value_moved(state->values[insn->rn], insn->writeback);
}

static void clobber(struct pmux_machine_state *state, u32 registers)
{
	for (; registers; registers &= registers - 1)
		state->values[__builtin_ctz(registers)] = PMUX_UNKNOWN_VALUE;
}

static void execute_call(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_step *step = &state->function->steps[at];
	const struct pmux_type *returns = step->returns, *callee = state->values[step->insn.rn].type;
	struct pmux_type_reader *reader = state->function->reader;

	if (step->insn.op == PMUX_A64_CALL_REGISTER && callee && callee->kind == PMUX_TYPE_FUNCTION)
		returns = pmux_type_target(reader, callee);
	clobber(state, CLOBBERED_BY_CALL);
	if (returns && pmux_type_is_scalar(returns))
		state->values[0] = pmux_value_stored_at(reader, (struct pmux_place){ returns, 0 },
							returns->size);
}

void pmux_state_execute(struct pmux_machine_state *state, size_t at)
{
	const struct pmux_a64 *insn = &state->function->steps[at].insn;

	if (insn->op == PMUX_A64_ACCESS) {
		execute_access(state, at);
	} else if (insn->op == PMUX_A64_CALL || insn->op == PMUX_A64_CALL_REGISTER) {
		execute_call(state, at);
	} else if (insn->op >= PMUX_A64_NUMBER && insn->op <= PMUX_A64_SELECT &&
		   insn->rd != PMUX_REG_ZERO) {
		struct pmux_value result = result_of(state, at);

		set(state, insn->rd, insn->narrow ? pmux_value_narrow(result) : result);
	}
	clobber(state, insn->clobbers);
}
