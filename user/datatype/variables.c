// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "datatype/locate.h"
#include "datatype/variables.h"
#include "symbols/cfi.h"
#include "symbols/srcline.h"
#include "util/alloc.h"

#define DEPTH_MAX	128
#define REGISTER_BYTES	8

struct variable {
	struct pmux_function *function;
	struct pmux_value frame_base;
	const char *name;
	const struct pmux_type *type;
	bool moves;			/* it has a list of locations */
	size_t first, end;		/* the steps for which the location at hand holds */
};

static void add_hint(const struct variable *variable, struct pmux_hint hint)
{
	if (hint.value.kind == PMUX_VALUE_UNKNOWN)
		return;
	for (size_t at = variable->first; at < variable->end; at++) {
		struct pmux_step *step = &variable->function->steps[at];
		struct pmux_hint *same = NULL;

		pmux_array_for_each(other, step->hints, step->nr_hints)
			if (other->reg == hint.reg && other->slot == hint.slot)
				same = other;
		if (same)
			same->value = pmux_value_of_both_variables(same->value, hint.value);
		else
			*pmux_array_push(step->hints, step->nr_hints) = hint;
	}
}

/* What a register holds throughout the function's body, if it is one that the frame is found by. */
static struct pmux_value frame_register(const struct pmux_function *function, unsigned int number)
{
	return number == PMUX_ARM64_SP ? function->sp :
	       number == PMUX_ARM64_FP ? function->fp : PMUX_UNKNOWN_VALUE;
}

static bool is_among(const Dwarf_Op *op, unsigned int first)
{
	return op->atom >= first && op->atom <= first + PMUX_ARM64_SP;
}

/* The place in the frame that @op gives, if it gives one. */
static struct pmux_value frame_address(const struct variable *variable, const Dwarf_Op *op)
{
	if (op->atom == DW_OP_fbreg)
		return pmux_value_moved(variable->frame_base, op->number);
	if (is_among(op, DW_OP_breg0))
		return pmux_value_moved(frame_register(variable->function, op->atom - DW_OP_breg0),
					op->number);
	return PMUX_UNKNOWN_VALUE;
}

static bool is_escape(const struct pmux_function *function, u64 offset)
{
	pmux_array_for_each(escape, function->escapes, function->nr_escapes)
		if (*escape == offset)
			return true;
	return false;
}

/* A scalar that moves about is in the frame because it was spilled, unless its address is taken. */
static void add_in_frame(const struct variable *variable, u64 offset, bool whole,
			 struct pmux_value value)
{
	struct pmux_function *function = variable->function;

	if (whole && (!variable->moves || !pmux_type_is_scalar(variable->type) ||
		      is_escape(function, offset)))
		*pmux_array_push(function->locals, function->nr_locals) = (struct pmux_local){
			variable->name, variable->type, offset, variable->first, variable->end,
		};
	else
		add_hint(variable, (struct pmux_hint){ value, offset, PMUX_REGS });
}

/* Once gcc has folded an addition into a load or store, its DWARF may go on making the addition. */
static bool was_just_added(const struct variable *variable, u8 reg, u64 distance)
{
	const struct pmux_step *steps = variable->function->steps;

	return distance && variable->first && steps[variable->first - 1].insn.rn == reg &&
	       (u64)steps[variable->first - 1].insn.writeback == distance;
}

/* @ops say where @size bytes of the variable are, from @start on. */
static void add_piece(const struct variable *variable, const Dwarf_Op *ops, size_t count, u64 start,
		      u64 size)
{
	struct pmux_place place = { variable->type, start };
	struct pmux_value value = size > REGISTER_BYTES ? PMUX_UNKNOWN_VALUE :
				  pmux_value_stored_at(variable->function->reader, place, size);
	struct pmux_value address = frame_address(variable, ops);
	bool whole = size == variable->type->size, based = is_among(ops, DW_OP_breg0);
	u8 base = ops->atom - DW_OP_breg0;

	if (count == 1 && is_among(ops, DW_OP_reg0)) {
		add_hint(variable, (struct pmux_hint){ value, .reg = ops->atom - DW_OP_reg0 });
	} else if (count == 1 && address.kind == PMUX_VALUE_FRAME) {
		add_in_frame(variable, address.offset, whole, value);
	} else if (!based || address.kind == PMUX_VALUE_FRAME ||
		   was_just_added(variable, base, ops->number)) {
		return;
	} else if (count == 1 && whole && !pmux_type_is_scalar(variable->type)) {
		/* The register points to the variable, as when a class is passed by value. */
		add_hint(variable, (struct pmux_hint){
			pmux_value_pointer(variable->type, -ops->number), .reg = base,
		});
	} else if (count == 2 && ops[1].atom == DW_OP_stack_value && value.kind == PMUX_VALUE_POINTER &&
		   value.type->kind == PMUX_TYPE_STRUCT) {
		/* The pointer is at a distance from the register, as container_of() leaves it. */
		add_hint(variable, (struct pmux_hint){
			pmux_value_moved(value, -ops->number), .reg = base,
		});
	}
}

static void add_location(struct variable *variable, const Dwarf_Op *ops, size_t count, u64 low,
			 u64 high)
{
	size_t piece = 0;
	u64 start = 0;

	variable->first = pmux_function_step(variable->function, low);
	variable->end = pmux_function_step(variable->function, high);
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return;
		if (ops[i].atom != DW_OP_piece)
			continue;
		if (i > piece)
			add_piece(variable, ops + piece, i - piece, start, ops[i].number);
		start += ops[i].number;
		piece = i + 1;
	}
	if (count && !piece)
		add_piece(variable, ops, count, 0, variable->type->size);
}

/* A list of locations says when each holds. A single one holds throughout the @scope. */
static void add_variable(struct variable *variable, Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Addr base, low, high;
	Dwarf_Attribute location;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return;
	variable->function->has_variables = true;
	variable->name = pmux_die_string(die, DW_AT_name);
	variable->type = pmux_type_of_die(variable->function->reader, die);
	if (!variable->type)
		return;
	variable->moves = dwarf_getlocation(&location, &ops, &count);
	while ((next = variable->moves ?
		       dwarf_getlocations(&location, next, &base, &low, &high, &ops, &count) :
		       dwarf_ranges(scope, next, &base, &low, &high)) > 0)
		add_location(variable, ops, count, low, high);
}

static void add_scope(struct variable *variable, Dwarf_Die *parent, Dwarf_Die *scope, int depth)
{
	Dwarf_Die child;

	pmux_die_for_each_child(&child, parent) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(variable, &child, scope);
		else if (depth < DEPTH_MAX && tag == DW_TAG_GNU_formal_parameter_pack)
			add_scope(variable, &child, scope, depth + 1);
		else if (depth < DEPTH_MAX &&
			 (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine))
			add_scope(variable, &child, &child, depth + 1);
	}
}

static struct pmux_value frame_base_of(struct pmux_function *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *op;
	size_t count;

	if (!dwarf_attr(&function->die, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation(&attribute, &op, &count) || count != 1)
		return PMUX_UNKNOWN_VALUE;
	if (op->atom == DW_OP_call_frame_cfa)
		return pmux_value_exact(PMUX_VALUE_FRAME, 0);
	return frame_register(function, op->atom - DW_OP_reg0);
}

void pmux_function_read_variables(struct pmux_function *function)
{
	struct variable variable = { .function = function };

	if (!function->die.addr)
		return;
	variable.frame_base = frame_base_of(function);
	add_scope(&variable, &function->die, &function->die, 0);
}
