// SPDX-License-Identifier: GPL-2.0-only
/* What arm64 code shows of itself: where its return address is, and how wide an access. */
#include <stdlib.h>

#include "symbols/arm64.h"
#include "symbols/dso.h"

#define LINK_REGISTER		30
#define PROLOGUE_INSTRUCTIONS	32

/* 0, which is no instruction, if there is no arm64 code at @offset. */
static u32 instruction_at(struct pmux_dso *dso, u64 offset)
{
	u32 word = 0;
	u64 size = sizeof(word);
	const u8 *code = pmux_dso_bytes(dso, offset, &size);

	if (code && dso->file->header.e_machine == EM_AARCH64)
		memcpy(&word, code, size);
	return word;
}

unsigned int pmux_dso_access_size(struct pmux_dso *dso, u64 offset)
{
	u32 word = instruction_at(dso, offset);
	bool vector = word & BIT_ULL(26);
	unsigned int size = word >> 30;

	if ((word & 0x38000000) == 0x38000000)		/* one register; atomics too */
		return vector && (word & BIT_ULL(23)) ? 16 : 1U << size;
	if ((word & 0x38000000) == 0x28000000)		/* a pair */
		return 8U << (vector ? size : size >> 1);
	if ((word & 0x3fa00000) == 0x08200000)		/* an exclusive or compared pair */
		return 8U << (size & 1);
	if ((word & 0x3f000000) == 0x08000000)		/* exclusive, ordered or compared */
		return 1U << size;
	return 0;
}

static Dwarf_Frame *frame_at(struct pmux_dso *dso, u64 address)
{
	Dwarf_Frame *frame = NULL;

	pmux_dso_load(dso, PMUX_PART_CFI);
	if (!dwarf_cfi_addrframe(dso->cfi, address, &frame))
		return frame;
	/* With no .eh_frame there may be a .debug_frame. */
	pmux_dso_load(dso, PMUX_PART_DWARF);
	return dwarf_cfi_addrframe(dwarf_getcfi(dso->dwarf), address, &frame) ? NULL : frame;
}

/*
 * A prologue stores the frame record, and some instructions later points x29 at
 * it. In between, the CFI says "saved" while the chain still starts at the caller.
 */
static bool frame_pointer_is_yet_to_be_set(struct pmux_dso *dso, u64 offset)
{
	for (u64 i = 0; i < PROLOGUE_INSTRUCTIONS; i++) {
		u32 word = instruction_at(dso, offset + 4 * i);

		if ((word & 0xffc003ff) == 0x910003fd)		/* add x29, sp, #N */
			return true;
		/* A branch or a system instruction, or padding: the straight line ends. */
		if ((word & 0x1c000000) == 0x14000000 || !word)
			return false;
	}
	return false;
}

static bool has_no_frame_record(struct pmux_dso *dso, u64 offset, u64 address)
{
	Dwarf_Op ops_mem[3], *operations;
	Dwarf_Frame *frame;
	bool answer = false;
	size_t count;

	pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
	pmux_dso_load(dso, PMUX_PART_PLT);
	if (pmux_symtab_find(&dso->plt, address))
		return true;

	frame = frame_at(dso, address);
	/* libdw gives no operations and NULL for "same value", and not NULL for "undefined". */
	if (frame && !dwarf_frame_register(frame, LINK_REGISTER, ops_mem, &operations, &count))
		answer = count ? frame_pointer_is_yet_to_be_set(dso, offset) : !operations;
	free(frame);
	return answer;
}

bool pmux_dso_returns_by_link_register(struct pmux_dso *dso, u64 offset)
{
	bool answer;
	u64 address;

	if (dso->kind == PMUX_DSO_MODULE)
		return false;
	pthread_mutex_lock(&dso->lock);
	answer = pmux_dso_file_address(dso, offset, &address) &&
		 dso->file->header.e_machine == EM_AARCH64 &&
		 has_no_frame_record(dso, offset, address);
	pthread_mutex_unlock(&dso->lock);
	return answer;
}
