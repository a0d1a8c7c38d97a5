// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "elf/elf_symbols.h"
#include "export/binary.h"
#include "util/alloc.h"

enum branch_kind { NO_BRANCH, CONDITIONAL, UNCONDITIONAL };

static bool has_code(const struct pmux_binary *binary)
{
	return binary->nr_segments && binary->segments->p_filesz &&
	       pmux_elf_section_bytes(binary->file->elf, ".text").size;
}

int pmux_binary_open(struct pmux_binary *binary, const char *path)
{
	GElf_Phdr header;

	*binary = (struct pmux_binary){ .file = pmux_elf_open(path) };
	if (!binary->file)
		return pmux_fail(errno, "cannot read '%s': %s; --binary takes the path of a program or library",
				 path, errno == ENOEXEC ? "it is not an ELF file" : strerror(errno));
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*pmux_array_push(binary->segments, binary->nr_segments) = header;
	if (!has_code(binary))
		return pmux_fail(ENOEXEC, "'%s' has no linked code; give --binary the program itself, and not an object or debug file",
				 path);
	if ((s64)binary->segments->p_vaddr < 0)
		return pmux_fail(EOPNOTSUPP, "'%s' is a kernel, and branch profiles are written only for programs and libraries",
				 path);
	if (!pmux_elf_section(binary->file->elf, ".symtab"))
		return pmux_fail(ENODATA, "'%s' is stripped, and optimisers need its symbols; give --binary the same build as it was before stripping",
				 path);
	pmux_elf_read_symbols(binary->file->elf, NULL, false, &binary->functions);
	binary->arm64 = binary->file->header.e_machine == EM_AARCH64;
	return 0;
}

void pmux_binary_close(struct pmux_binary *binary)
{
	pmux_symtab_free(&binary->functions);
	pmux_elf_close(binary->file);
	free(binary->segments);
}

enum pmux_binary_match pmux_binary_match(const struct pmux_binary *binary,
					 const struct pmux_dso *dso)
{
	const struct pmux_mapped_file *mapped = pmux_dso_mapped_file(dso);

	if (pmux_dso_is_absolute(dso))
		return PMUX_BINARY_UNRELATED;
	if (pmux_elf_has_build_id(binary->file, mapped->build_id, mapped->build_id_size))
		return PMUX_BINARY_SAME_BUILD;
	if (strcmp(pmux_dso_name(dso), basename(binary->file->path)) != 0)
		return PMUX_BINARY_UNRELATED;
	/* A copy of a file has another stamp. */
	if (!mapped->build_id_size || (!binary->file->build_id_size &&
				       pmux_build_id_is_stamp(mapped->build_id, mapped->build_id_size)))
		return PMUX_BINARY_SAME_NAME;
	return PMUX_BINARY_OTHER_BUILD;
}

u64 pmux_binary_address(const struct pmux_binary *binary, u64 offset)
{
	pmux_array_for_each(segment, binary->segments, binary->nr_segments)
		if (offset - segment->p_offset < segment->p_filesz)
			return offset - segment->p_offset + segment->p_vaddr;
	return PMUX_OUTSIDE;
}

u64 pmux_binary_offset(const struct pmux_binary *binary, u64 address)
{
	pmux_array_for_each(segment, binary->segments, binary->nr_segments)
		if (address - segment->p_vaddr < segment->p_filesz)
			return address - segment->p_vaddr + segment->p_offset;
	return PMUX_OUTSIDE;
}

static enum branch_kind kind_of(u32 word)
{
	if ((word & 0xff000000) == 0x54000000 ||	/* b.cond, bc.cond */
	    (word & 0x7c000000) == 0x34000000 ||	/* cbz, cbnz, tbz, tbnz */
	    (word & 0x7e000000) == 0x74000000)		/* cb<cond> */
		return CONDITIONAL;
	if ((word & 0x7c000000) == 0x14000000 ||	/* b, bl */
	    (word & 0xfe000000) == 0xd6000000 ||	/* br, blr, ret, and their signed forms */
	    (word & 0xff000000) == 0x55000000)		/* retaasppc, retabsppc */
		return UNCONDITIONAL;
	return NO_BRANCH;
}

/* The first branch of at least the kind @least in the @size bytes at @address; or PMUX_OUTSIDE. */
static u64 find_branch(const struct pmux_binary *binary, u64 address, u64 size,
		       enum branch_kind least)
{
	const u8 *code = binary->arm64 ? pmux_elf_bytes(binary->file->elf, address, &size) : NULL;
	u32 word;

	for (u64 at = 0; code && at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, code + at, sizeof(word));
		if (kind_of(word) >= least)
			return address + at;
	}
	return PMUX_OUTSIDE;
}

bool pmux_binary_has_branch(const struct pmux_binary *binary, u64 address)
{
	return !binary->arm64 || find_branch(binary, address, sizeof(u32), CONDITIONAL) == address;
}

u64 pmux_binary_next_branch(const struct pmux_binary *binary, const struct pmux_symbol *function,
			    u64 address)
{
	return find_branch(binary, address, function->start + function->size - address, CONDITIONAL);
}

bool pmux_binary_falls_through(const struct pmux_binary *binary, const struct pmux_symbol *function,
			       u64 start, u64 end)
{
	return start <= end && end - function->start < function->size &&
	       find_branch(binary, start, end - start, UNCONDITIONAL) == PMUX_OUTSIDE;
}
