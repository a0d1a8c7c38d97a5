// SPDX-License-Identifier: GPL-2.0-only
/* Sorts A64 instructions into the kinds that events and samples tell apart. */
#include "model.h"

static const struct pattern {
	uint32_t mask, match;
	union run run;
} patterns[] = {
	{ 0xfc000000, 0x14000000, {{ T_JUMP }} },
	{ 0xfc000000, 0x94000000, {{ T_CALL }} },
	{ 0xff00000e, 0x5400000e, {{ T_JUMP }} },		/* B.AL */
	{ 0xff000000, 0x54000000, {{ T_CONDITIONAL }} },
	{ 0x7c000000, 0x34000000, {{ T_CONDITIONAL }} },	/* CBZ, TBZ */
	{ 0xfee00000, 0xd6000000, {{ T_INDIRECT_JUMP }} },
	{ 0xfee00000, 0xd6200000, {{ T_INDIRECT_CALL }} },
	{ 0xffe00000, 0xd6400000, {{ T_RETURN }} },
	{ 0xffe00000, 0xd6800000, {{ T_ERET, .taken = true }} },

	{ 0xff000000, 0xd4000000, {{ T_SYSCALL }} },		/* BRK too */
	{ 0xffffffdf, 0xd503205f, {{ T_SYSTEM }} },		/* WFE, WFI */
	{ 0xffffffff, 0xd503223f, {{ T_SYSTEM }} },		/* PSB CSYNC */
	{ 0xfffff01f, 0xd503201f, {{ T_INTEGER }} },		/* other hints */
	{ 0xfffff0ff, 0xd503309f, {{ T_DSB }} },
	{ 0xfffff0ff, 0xd50330bf, {{ T_DMB }} },
	{ 0xfffff0ff, 0xd50330df, {{ T_ISB }} },
	{ 0xffffffe0, 0xd50b7420, {{ T_STORE }} },		/* DC ZVA */
	{ 0xff000000, 0xd5000000, {{ T_SYSTEM }} },

	{ 0xff000000, 0xd8000000, {{ T_INTEGER }} },		/* PRFM */
	{ 0xfec00000, 0xf8800000, {{ T_INTEGER }} },
	{ 0x3fa00000, 0x08a00000, {{ T_ATOMIC }} },		/* CAS */
	{ 0xbfa00000, 0x08200000, {{ T_ATOMIC }} },		/* CASP */
	{ 0x3fc00000, 0x08000000, {{ T_STORE, .exclusive = true }} },
	{ 0x3fc00000, 0x08400000, {{ T_LOAD, .exclusive = true }} },
	{ 0x3fc00000, 0x08800000, {{ T_STORE, .ordered = true }} },
	{ 0x3fc00000, 0x08c00000, {{ T_LOAD, .ordered = true }} },
	{ 0x3b000000, 0x18000000, {{ T_LOAD }} },		/* literal */
	{ 0x3fe00000, 0x38800000, {{ T_LOAD }} },		/* sign-extending */
	{ 0x3fc00000, 0x39800000, {{ T_LOAD }} },
	{ 0x3fe00c00, 0x38a00800, {{ T_LOAD }} },
	{ 0x0a400000, 0x08400000, {{ T_LOAD }} },
	{ 0x0a400000, 0x08000000, {{ T_STORE }} },

	{ 0xef3e0c00, 0x4e280800, {{ T_CRYPTO }} },		/* AES, SHA */
	{ 0xff208c00, 0x5e000000, {{ T_CRYPTO }} },
	{ 0x5e000000, 0x1e000000, {{ T_FLOAT }} },
	{ 0x0e000000, 0x0e000000, {{ T_SIMD }} },
	{ 0x1c000000, 0x10000000, {{ T_INTEGER }} },
	{ 0x0e000000, 0x0a000000, {{ T_INTEGER }} },
	{ 0, 0, {{ T_SYSTEM }} },				/* undefined */
};

/* The size of one register's worth of a load or store, as a power of two. */
static unsigned int access_size(uint32_t insn, bool vector)
{
	switch (extract32(insn, 28, 2)) {
	case 0:		/* exclusive and ordered, or vector structures */
		return vector ? 0 : insn >> 30;
	case 1:		/* literal, which is always aligned, or DC ZVA */
		return 0;
	case 2:		/* pair */
		return 2 + (insn >> (vector ? 30 : 31));
	default:
		return vector && (insn & BIT(23)) ? 4 : insn >> 30;
	}
}

static union run find_pattern(uint32_t insn)
{
	const struct pattern *pattern = patterns;

	/* These two lie inside the encodings of prefetches, loads and stores. */
	if ((insn & 0x3ffffc00) == 0x38bfc000)
		return (union run){{ T_LOAD, .ordered = true }};	/* LDAPR */
	if ((insn & 0x3f200c00) == 0x38200000)
		return (union run){{ T_ATOMIC }};

	while ((insn & pattern->mask) != pattern->match)
		pattern++;
	return pattern->run;
}

union run decode(uint32_t insn)
{
	union run run = find_pattern(insn);

	if (is_access(run.kind)) {
		run.vector = (insn & 0x0e000000) == 0x0c000000;
		run.ordered |= run.exclusive && (insn & BIT(15));
		run.alignment_mask = BIT(access_size(insn, run.vector)) - 1;
	}
	return run;
}
