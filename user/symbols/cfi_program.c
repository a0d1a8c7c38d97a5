// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw can run these programs too, but it takes memory for every register up to the highest that
 * one names, which in a damaged file comes to gigabytes. Here the memory is fixed.
 */
#include <dwarf.h>

#include "symbols/cfi_program.h"

/* Three instructions keep their first operand in these bits of the opcode. */
#define OPERAND_MASK		0x3f
/* DW_CFA_AARCH64_negate_ra_state_with_pc, which older headers lack. */
#define NEGATE_RA_STATE_WITH_PC	0x2c
/* Compilers remember one state at a time. */
#define MAX_REMEMBERED		32

/* After the columns of a row comes the return address's, then one for all that a row leaves out. */
enum { PC_COLUMN = PMUX_CFI_COLUMNS, SPARE_COLUMN, NR_COLUMNS };

struct state {
	struct pmux_cfi_rule cfa;
	struct pmux_cfi_rule rules[NR_COLUMNS];
};

struct program {
	const struct pmux_frame_table *table;
	struct pmux_frame_entry entry;
	struct pmux_bytes code;		/* what is left to run */
	u64 location;			/* @state holds from this address on */
	struct state state;
	struct state initial;		/* as the CIE leaves it */
	struct state *remembered;
	size_t nr_remembered;
};

static u64 take_unsigned(struct program *program)
{
	return pmux_take_leb128(&program->code, false);
}

/* Most offsets are given in a unit that the CIE sets. */
static u64 take_offset(struct program *program, bool is_signed)
{
	return pmux_take_leb128(&program->code, is_signed) *
	       (u64)program->entry.cie.data_alignment_factor;
}

static struct pmux_cfi_rule take_expression(struct program *program, enum pmux_cfi_kind kind)
{
	struct pmux_bytes bytes = pmux_take(&program->code, take_unsigned(program), 1);

	return (struct pmux_cfi_rule){ .kind = kind, .size = bytes.size, .expression = bytes.data };
}

static struct pmux_cfi_rule in_register(u64 base, u64 offset)
{
	return (struct pmux_cfi_rule){
		.kind = PMUX_CFI_REGISTER, .base = MIN(base, UINT16_MAX), .offset = (s64)offset,
	};
}

static struct pmux_cfi_rule saved(u64 offset)
{
	return (struct pmux_cfi_rule){ .kind = PMUX_CFI_SAVED, .offset = (s64)offset };
}

static bool set_rule(struct program *program, u8 opcode, u64 number)
{
	size_t column = number == program->entry.cie.return_address_register ? PC_COLUMN :
			number < PMUX_CFI_COLUMNS ? number : SPARE_COLUMN;
	struct pmux_cfi_rule rule = {};

	switch (opcode) {
	case DW_CFA_undefined:
		break;
	case DW_CFA_same_value:
		rule = in_register(number, 0);
		break;
	case DW_CFA_register:
		rule = in_register(take_unsigned(program), 0);
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		rule = saved(take_offset(program, opcode == DW_CFA_offset_extended_sf));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		rule = saved(-take_offset(program, false));
		break;
	/* Only the stack pointer has a value that is reckoned from the CFA: the CFA itself. */
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		take_unsigned(program);
		break;
	case DW_CFA_expression:
		rule = take_expression(program, PMUX_CFI_SAVED_AT);
		break;
	case DW_CFA_val_expression:
		rule = take_expression(program, PMUX_CFI_VALUE_OF);
		break;
	case DW_CFA_restore_extended:
		rule = program->initial.rules[column];
		break;
	default:
		return false;
	}
	program->state.rules[column] = rule;
	return true;
}

/* Change the register or the offset of the CFA's rule. An expression has neither. */
static void change_cfa(struct pmux_cfi_rule *cfa, u64 base, u64 offset)
{
	*cfa = cfa->kind == PMUX_CFI_REGISTER ? in_register(base, offset) : (struct pmux_cfi_rule){};
}

static void advance(struct program *program, u64 units)
{
	program->location += units * program->entry.cie.code_alignment_factor;
}

static bool step(struct program *program)
{
	struct pmux_cfi_rule *cfa = &program->state.cfa;
	u8 opcode = pmux_take_number(&program->code, 1);
	u64 base;

	switch (opcode) {
	case DW_CFA_advance_loc ... DW_CFA_advance_loc + OPERAND_MASK:
		advance(program, opcode & OPERAND_MASK);
		return true;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance(program,
			pmux_take_number(&program->code, BIT_ULL(opcode - DW_CFA_advance_loc1)));
		return true;
	case DW_CFA_set_loc:
		program->location = pmux_frame_table_take_address(program->table, &program->code,
								  program->entry.encoding);
		return true;
	case DW_CFA_def_cfa:
		base = take_unsigned(program);
		*cfa = in_register(base, take_unsigned(program));
		return true;
	case DW_CFA_def_cfa_sf:
		base = take_unsigned(program);
		*cfa = in_register(base, take_offset(program, true));
		return true;
	case DW_CFA_def_cfa_register:
		change_cfa(cfa, take_unsigned(program), cfa->offset);
		return true;
	case DW_CFA_def_cfa_offset:
		change_cfa(cfa, cfa->base, take_unsigned(program));
		return true;
	case DW_CFA_def_cfa_offset_sf:
		change_cfa(cfa, cfa->base, take_offset(program, true));
		return true;
	case DW_CFA_def_cfa_expression:
		*cfa = take_expression(program, PMUX_CFI_VALUE_OF);
		return true;
	case DW_CFA_remember_state:
		if (program->nr_remembered == MAX_REMEMBERED)
			return false;
		program->remembered[program->nr_remembered++] = program->state;
		return true;
	case DW_CFA_restore_state:
		if (!program->nr_remembered)
			return false;
		program->state = program->remembered[--program->nr_remembered];
		return true;
	case DW_CFA_GNU_args_size:
		take_unsigned(program);
		return true;
	/* The unwinder takes the signature off every return address, signed or not. */
	case DW_CFA_AARCH64_negate_ra_state:
	case NEGATE_RA_STATE_WITH_PC:
	case DW_CFA_nop:
		return true;
	case DW_CFA_offset ... DW_CFA_offset + OPERAND_MASK:
		return set_rule(program, DW_CFA_offset_extended, opcode & OPERAND_MASK);
	case DW_CFA_restore ... DW_CFA_restore + OPERAND_MASK:
		return set_rule(program, DW_CFA_restore_extended, opcode & OPERAND_MASK);
	default:
		return set_rule(program, opcode, take_unsigned(program));
	}
}

static bool run(struct program *program, struct pmux_bytes code, u64 address)
{
	program->code = code;
	while (program->code.size && program->location <= address)
		if (!step(program))
			return false;
	return !program->code.overrun;
}

static void make_row(const struct program *program, struct pmux_cfi_row *row)
{
	*row = (struct pmux_cfi_row){
		.cfa = program->state.cfa,
		.pc = program->state.rules[PC_COLUMN],
		.is_signal = !!strchr(program->entry.cie.augmentation, 'S'),
	};
	for (u8 column = 0; column < PMUX_CFI_COLUMNS; column++) {
		struct pmux_cfi_rule rule = program->state.rules[column];

		if (rule.kind == PMUX_CFI_UNDEFINED ||
		    (rule.kind == PMUX_CFI_REGISTER && rule.base == column))
			continue;
		rule.column = column;
		row->rules[row->nr_rules++] = rule;
	}
}

bool pmux_cfi_program_run(const struct pmux_frame_table *table, u64 address,
			  struct pmux_cfi_row *row)
{
	struct state remembered[MAX_REMEMBERED];
	struct program program = { .table = table, .remembered = remembered };
	struct pmux_frame_entry *entry = &program.entry;

	if (!pmux_frame_table_find(table, address, entry))
		return false;
	program.location = entry->start;
	program.state.rules[PC_COLUMN] = in_register(entry->cie.return_address_register, 0);
	if (!run(&program, entry->common_instructions, address))
		return false;
	program.initial = program.state;
	if (!run(&program, entry->instructions, address))
		return false;
	make_row(&program, row);
	return true;
}
