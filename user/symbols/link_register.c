// SPDX-License-Identifier: GPL-2.0-only
/* Where arm64 code keeps its return address. */
#include <stdlib.h>

#include "symbols/object.h"

#define LINK_REGISTER		30
#define PROLOGUE_INSTRUCTIONS	32

static Dwarf_Frame *frame_at(struct pmux_object *object, u64 address)
{
	Dwarf_Frame *frame = NULL;

	pmux_object_load(object, PMUX_PART_CFI);
	if (!dwarf_cfi_addrframe(object->cfi, address, &frame))
		return frame;
	/* With no .eh_frame there may be a .debug_frame. */
	pmux_object_load(object, PMUX_PART_DWARF);
	return dwarf_cfi_addrframe(dwarf_getcfi(object->dwarf), address, &frame) ? NULL : frame;
}

/*
 * A prologue stores the frame record, and some instructions later points x29 at
 * it. In between, the CFI says "saved" while the chain still starts at the caller.
 */
static bool frame_pointer_is_yet_to_be_set(struct pmux_object *object, u64 address)
{
	for (u64 i = 0; i < PROLOGUE_INSTRUCTIONS; i++) {
		const u8 *code = pmux_elf_bytes(object->file->elf, address + 4 * i, 4);
		u32 word;

		if (!code)
			return false;
		memcpy(&word, code, sizeof(word));
		if ((word & 0xffc003ff) == 0x910003fd)		/* add x29, sp, #N */
			return true;
		/* A branch or a system instruction, or padding: the straight line ends. */
		if ((word & 0x1c000000) == 0x14000000 || !word)
			return false;
	}
	return false;
}

static bool has_no_frame_record(struct pmux_object *object, u64 address)
{
	Dwarf_Op space[3], *operations;
	Dwarf_Frame *frame;
	bool answer = false;
	size_t count;

	pmux_object_load(object, PMUX_PART_FUNCTIONS);
	pmux_object_load(object, PMUX_PART_PLT);
	if (pmux_symtab_find(&object->plt, address))
		return true;

	frame = frame_at(object, address);
	/* libdw gives no operations and NULL for "same value", and not NULL for "undefined". */
	if (frame && !dwarf_frame_register(frame, LINK_REGISTER, space, &operations, &count))
		answer = count ? frame_pointer_is_yet_to_be_set(object, address) : !operations;
	free(frame);
	return answer;
}

bool pmux_object_returns_by_link_register(struct pmux_object *object, u64 offset)
{
	bool answer;
	u64 address;

	if (object->kind == PMUX_OBJECT_MODULE)
		return false;
	pthread_mutex_lock(&object->lock);
	answer = pmux_object_file_address(object, offset, &address) &&
		 object->file->header.e_machine == EM_AARCH64 &&
		 has_no_frame_record(object, address);
	pthread_mutex_unlock(&object->lock);
	return answer;
}
