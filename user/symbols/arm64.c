// SPDX-License-Identifier: GPL-2.0-only
/* What arm64 code shows of itself: its instructions, and where its return address is. */
#include "symbols/arm64.h"
#include "symbols/arm64_frame.h"
#include "symbols/dso.h"

#define PROLOGUE_INSTRUCTIONS	32

u32 pmux_dso_instruction(struct pmux_dso *dso, u64 offset)
{
	u32 word = 0;
	u64 size = sizeof(word);
	const u8 *code = pmux_dso_bytes(dso, offset, &size);

	if (code && dso->file->header.e_machine == EM_AARCH64)
		memcpy(&word, code, size);
	return word;
}

/*
 * A prologue stores the frame record, and some instructions later points x29 at
 * it. In between, the CFI says "saved" while the chain still starts at the caller.
 */
static bool frame_pointer_is_yet_to_be_set(struct pmux_dso *dso, u64 offset)
{
	for (u64 i = 0; i < PROLOGUE_INSTRUCTIONS; i++) {
		u32 word = pmux_dso_instruction(dso, offset + 4 * i);

		if ((word & 0xffc003ff) == 0x910003fd)		/* add x29, sp, #N */
			return true;
		/* A branch or a system instruction, or padding: the straight line ends. */
		if ((word & 0x1c000000) == 0x14000000 || !word)
			return false;
	}
	return false;
}

bool pmux_dso_returns_by_link_register(struct pmux_dso *dso, u64 offset)
{
	const struct pmux_cfi_row *row = pmux_dso_cfi_row(dso, offset);

	if (!row || row->is_signal || dso->file->header.e_machine != EM_AARCH64)
		return false;
	if (row->pc.kind == PMUX_CFI_REGISTER)
		return row->pc.base == PMUX_ARM64_LR;
	/* An epilogue's rows may come some instructions after it has loaded the record back. */
	if (pmux_arm64_follows_load(dso, offset, PMUX_ARM64_FP) &&
	    pmux_arm64_follows_load(dso, offset, PMUX_ARM64_LR))
		return true;
	return row->pc.kind != PMUX_CFI_UNDEFINED && frame_pointer_is_yet_to_be_set(dso, offset);
}
