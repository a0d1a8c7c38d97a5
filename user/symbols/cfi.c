// SPDX-License-Identifier: GPL-2.0-only
/* Rows of call frame information, from libdw's form to one that is quick to apply. */
#include <dwarf.h>
#include <search.h>
#include <stdlib.h>

#include "symbols/arm64.h"
#include "symbols/arm64_frame.h"
#include "symbols/cfi.h"
#include "symbols/dso.h"
#include "util/alloc.h"

#define PLT_PUSH_BYTES	16
#define BTI_C		0xd503245f
/* The code at a program's entry point calls the C library within so many bytes. */
#define ENTRY_BYTES	128

void pmux_cfi_row_save(struct pmux_cfi_row *row, unsigned int column, s64 offset)
{
	row->rules[row->nr_rules++] = (struct pmux_cfi_rule){
		.kind = PMUX_CFI_SAVED, .column = column, .offset = offset,
	};
}

bool pmux_cfi_row_has_frame_record(const struct pmux_cfi_row *row, unsigned int fp)
{
	pmux_array_for_each(rule, row->rules, row->nr_rules)
		if (rule->column == fp && rule->kind == PMUX_CFI_SAVED)
			return row->pc.kind == PMUX_CFI_SAVED &&
			       (u64)row->pc.offset - rule->offset == sizeof(u64);
	return false;
}

static struct pmux_cfi_rule in_register(u64 base, u64 offset)
{
	return (struct pmux_cfi_rule){
		.kind = PMUX_CFI_REGISTER, .base = MIN(base, UINT16_MAX), .offset = (s64)offset,
	};
}

/* libdw keeps @ops until the DSO is freed. */
static struct pmux_cfi_rule expression(enum pmux_cfi_kind kind, const Dwarf_Op *ops, size_t count)
{
	return (struct pmux_cfi_rule){ .kind = kind, .nr_ops = count, .ops = ops };
}

static struct pmux_cfi_rule cfa_rule(Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return (struct pmux_cfi_rule){};
	if (count == 1 && ops->atom == DW_OP_bregx)
		return in_register(ops->number, ops->number2);
	return expression(PMUX_CFI_VALUE_OF, ops, count);
}

static struct pmux_cfi_rule register_rule(Dwarf_Frame *frame, int column)
{
	Dwarf_Op simple[3], *ops;
	size_t count;
	bool is_value;

	if (dwarf_frame_register(frame, column, simple, &ops, &count))
		return (struct pmux_cfi_rule){};
	/* libdw gives no operations and NULL for "same value", and not NULL for "undefined". */
	if (!count)
		return ops ? (struct pmux_cfi_rule){} : in_register(column, 0);
	is_value = ops[count - 1].atom == DW_OP_stack_value;
	if (ops != simple)
		return expression(is_value ? PMUX_CFI_VALUE_OF : PMUX_CFI_SAVED_AT, ops,
				  count - is_value);
	if (ops->atom == DW_OP_regx)
		return in_register(ops->number, 0);
	/* Only the stack pointer has a value that is reckoned from the CFA: the CFA itself. */
	if (is_value)
		return (struct pmux_cfi_rule){};
	return (struct pmux_cfi_rule){
		.kind = PMUX_CFI_SAVED, .offset = count > 1 ? (s64)ops[1].number : 0,
	};
}

static Dwarf_Frame *frame_at(struct pmux_dso *dso, u64 address)
{
	Dwarf_Frame *frame = NULL;

	pmux_dso_load(dso, PMUX_PART_CFI);
	if (!dwarf_cfi_addrframe(dso->cfi, address, &frame))
		return frame;
	pmux_dso_load(dso, PMUX_PART_DEBUG_FRAME);
	return dwarf_cfi_addrframe(dwarf_getcfi(dso->frame_dwarf), address, &frame) ? NULL : frame;
}

static bool read_row(struct pmux_dso *dso, u64 address, struct pmux_cfi_row *row)
{
	Dwarf_Frame *frame = frame_at(dso, address);
	bool is_signal;
	int pc_column;

	if (!frame)
		return false;
	pc_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	*row = (struct pmux_cfi_row){
		.cfa = cfa_rule(frame),
		.pc = register_rule(frame, pc_column),
		.is_signal = is_signal,
	};
	for (int column = 0; column < PMUX_CFI_COLUMNS; column++) {
		struct pmux_cfi_rule rule = register_rule(frame, column);

		/* libdw calls a register undefined that has no rule, even x86's preserved rbx. */
		if (column == pc_column || rule.kind == PMUX_CFI_UNDEFINED ||
		    (rule.kind == PMUX_CFI_REGISTER && rule.base == column))
			continue;
		rule.column = column;
		row->rules[row->nr_rules++] = rule;
	}
	free(frame);
	return true;
}

/*
 * The PLT pushes 16 bytes before it enters the dynamic linker, and glibc's table leaves them out
 * of the frame. That shows as a return address above the CFA, where none can be.
 */
static void include_push_of_plt(struct pmux_cfi_row *row)
{
	if (row->cfa.kind != PMUX_CFI_REGISTER || row->pc.kind != PMUX_CFI_SAVED ||
	    row->pc.offset != PLT_PUSH_BYTES - sizeof(u64))
		return;
	row->cfa.offset += PLT_PUSH_BYTES;
	row->pc.offset -= PLT_PUSH_BYTES;
	for (u32 i = 0; i < row->nr_rules; i++)
		if (row->rules[i].kind == PMUX_CFI_SAVED)
			row->rules[i].offset -= PLT_PUSH_BYTES;
}

/* Clang before version 15 writes no rows for an epilogue, and those of a prologue at its end. */
static void correct_arm64_row(struct pmux_dso *dso, u64 offset, u64 address,
			      struct pmux_cfi_row *row)
{
	struct pmux_cfi_row epilogue, at_exit;
	u64 distance;

	if (row->is_signal || row->pc.kind == PMUX_CFI_UNDEFINED)
		return;
	if (pmux_arm64_row_is_entry(row)) {
		pmux_arm64_prologue_row(dso, offset, row);
		return;
	}
	/* The table is stale if it still describes a frame at the branch that leaves. */
	if (pmux_arm64_epilogue_row(dso, offset, &epilogue, &distance) &&
	    read_row(dso, address + distance, &at_exit) &&
	    pmux_arm64_row_is_stale_at_exit(dso, offset + distance, &at_exit))
		*row = epilogue;
}

static bool is_entry_point(struct pmux_dso *dso, u64 offset, u64 address)
{
	u64 entry = dso->file->header.e_entry;
	const struct pmux_symbol *function;

	if (dso->kind != PMUX_DSO_FILE || !entry || address - entry >= ENTRY_BYTES)
		return false;
	function = pmux_dso_function(dso, offset);
	return !function || function->start == entry;
}

static bool find_row(struct pmux_dso *dso, u64 offset, u64 address, struct pmux_cfi_row *row)
{
	bool arm64 = dso->file->header.e_machine == EM_AARCH64;

	if (arm64 && pmux_arm64_signal_row(dso, offset, row))
		return true;
	/* A landing pad changes nothing, and assembly may describe its frame only after it. */
	if (arm64 && pmux_dso_instruction(dso, offset) == BTI_C) {
		offset += sizeof(u32);
		address += sizeof(u32);
	}
	if (read_row(dso, address, row)) {
		if (arm64) {
			include_push_of_plt(row);
			correct_arm64_row(dso, offset, address, row);
		}
		return true;
	}
	*row = (struct pmux_cfi_row){};
	return is_entry_point(dso, offset, address) ||
	       (arm64 && pmux_arm64_row_from_code(dso, offset, address, row));
}

static int compare_rows(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct pmux_cfi_row));
}

/* A large program has only a few thousand different rows, so each is kept once. */
static const struct pmux_cfi_row *keep_row(struct pmux_dso *dso, const struct pmux_cfi_row *row)
{
	struct pmux_cfi_row **kept = tsearch(row, &dso->cfi_rows, compare_rows);

	if (kept && *kept == row) {
		*kept = pmux_calloc(1, sizeof(*row));
		**kept = *row;
	}
	return kept ? *kept : NULL;
}

const struct pmux_cfi_row *pmux_dso_cfi_row(struct pmux_dso *dso, u64 offset)
{
	const struct pmux_cfi_row *kept = NULL;
	struct pmux_cfi_row row;
	u64 address;

	if (dso->kind == PMUX_DSO_MODULE)
		return NULL;
	pthread_mutex_lock(&dso->lock);
	if (pmux_dso_file_address(dso, offset, &address) && find_row(dso, offset, address, &row))
		kept = keep_row(dso, &row);
	pthread_mutex_unlock(&dso->lock);
	return kept;
}
