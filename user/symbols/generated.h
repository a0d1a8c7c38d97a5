/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A function that was made at run time, by a JIT or by the kernel. Its address may be another's
 * a moment later, so each is a DSO by itself, and the mappings say which was where, and when.
 */
#ifndef PMUX_SYMBOLS_GENERATED_H
#define PMUX_SYMBOLS_GENERATED_H

#include "symbols/symbols.h"

/* The code from @address up to that of the next line. */
struct pmux_generated_line {
	u64 address;
	const char *file;
	unsigned int line;
};

/* What is pointed to must last as long as the DSO, which frees only @lines. */
struct pmux_generated {
	const char *owner;	/* the name of the DSO, such as "[bpf]" */
	const char *name;
	u64 start, size;	/* as offsets in the DSO */
	bool kernel;
	u32 machine;		/* as in ELF */
	const u8 *code;		/* or NULL */
	struct pmux_generated_line *lines;	/* in order of address */
	size_t nr_lines;
};

/* A new DSO each time. */
struct pmux_dso *pmux_symbols_generated(struct pmux_symbols *symbols,
					const struct pmux_generated *function);

/* What pmux_dso_bytes() and pmux_dso_source() do for such a DSO. */
const u8 *pmux_generated_bytes(const struct pmux_generated *function, u64 offset, u64 *size);
bool pmux_generated_source(const struct pmux_generated *function, u64 offset,
			   struct pmux_source_frame *frame);

#endif
