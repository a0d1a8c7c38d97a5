// SPDX-License-Identifier: GPL-2.0-only
/* Rows of call frame information, from a program's tables where those are right. */
#include <search.h>
#include <stdlib.h>

#include "symbols/arm64.h"
#include "symbols/arm64_frame.h"
#include "symbols/cfi_program.h"
#include "symbols/dso.h"
#include "util/alloc.h"

#define PLT_PUSH_BYTES	16
#define BTI_C		0xd503245f
#define MOV_FROM_LR	0xaa1e03e0	/* mov x0, x30; add the number of another register */
#define PROLOGUE_BYTES	32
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

static bool read_row(struct pmux_dso *dso, u64 address, struct pmux_cfi_row *row)
{
	pmux_dso_load(dso, PMUX_PART_EH_FRAME);
	if (pmux_cfi_program_run(&dso->eh_frame, address, row))
		return true;
	pmux_dso_load(dso, PMUX_PART_DEBUG_FRAME);
	return pmux_cfi_program_run(&dso->debug_frame, address, row);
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

/*
 * A table can name another register as the return address's only for a whole function, as glibc's
 * does for rawmemchr(). Until the function has copied the address there, it is in x30.
 */
static void await_copy_of_link_register(struct pmux_dso *dso, u64 offset, struct pmux_cfi_rule *pc)
{
	if (pc->kind != PMUX_CFI_REGISTER || pc->base >= PMUX_ARM64_LR || offset % sizeof(u32))
		return;
	for (u64 ahead = 0; ahead < PROLOGUE_BYTES; ahead += sizeof(u32))
		if (pmux_dso_instruction(dso, offset + ahead) == MOV_FROM_LR + pc->base)
			pc->base = PMUX_ARM64_LR;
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
			await_copy_of_link_register(dso, offset, &row->pc);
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
