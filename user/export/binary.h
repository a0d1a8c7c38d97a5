/* SPDX-License-Identifier: GPL-2.0-only */
/* The program or library that a branch profile is for: its identity, addresses and branches. */
#ifndef PMUX_EXPORT_BINARY_H
#define PMUX_EXPORT_BINARY_H

#include "elf/elf_file.h"
#include "symbols/symbols.h"

/* Stands for an offset or an address that is not in the binary. */
#define PMUX_OUTSIDE UINT64_MAX

struct pmux_binary {
	struct pmux_elf *file;
	struct pmux_symtab functions;
	GElf_Phdr *segments;		/* of code; there is at least one */
	size_t nr_segments;
	bool arm64;			/* only then are instructions looked at */
};

enum pmux_binary_match {
	PMUX_BINARY_UNRELATED,
	PMUX_BINARY_OTHER_BUILD,	/* it has the name, and another build id */
	PMUX_BINARY_SAME_NAME,		/* and the recording has no build id for it */
	PMUX_BINARY_SAME_BUILD,
	PMUX_BINARY_MATCHES,
};

/* Explained. Close @binary even after a failure. */
int pmux_binary_open(struct pmux_binary *binary, const char *path);
void pmux_binary_close(struct pmux_binary *binary);

/* From any thread. */
enum pmux_binary_match pmux_binary_match(const struct pmux_binary *binary,
					 const struct pmux_dso *dso);
/* The link-time address of the code at @offset of the file, or PMUX_OUTSIDE. */
u64 pmux_binary_address(const struct pmux_binary *binary, u64 offset);
/* The opposite. */
u64 pmux_binary_offset(const struct pmux_binary *binary, u64 address);

/* Is there a branch instruction at @address? True for other architectures. */
bool pmux_binary_has_branch(const struct pmux_binary *binary, u64 address);
/* The first branch from @address on, within @function; or PMUX_OUTSIDE. */
u64 pmux_binary_next_branch(const struct pmux_binary *binary, const struct pmux_symbol *function,
			    u64 address);
/* Can @function run from @start to the instruction at @end without taking a branch? */
bool pmux_binary_falls_through(const struct pmux_binary *binary, const struct pmux_symbol *function,
			       u64 start, u64 end);

#endif
