/* SPDX-License-Identifier: GPL-2.0-only */
/* Which recording to open, where its symbols are, and which of its samples to keep. */
#ifndef PMUX_PROFILE_OPTIONS_H
#define PMUX_PROFILE_OPTIONS_H

#include "symbols/symbols.h"

/* As typed. All may be left 0. The filters are comma-separated lists. */
struct pmux_input {
	const char *path;		/* "-" is standard input */
	bool raw;			/* a bare SPE buffer */
	bool inlined;			/* inlined functions are frames in call chains */
	const char *midr;
	const char *sources;
	const char *threads;
	const char *clock;
	struct pmux_symbols_options symbols;

	const char *symbol, *comm, *dso, *cpu, *pid, *tid, *time;
};

#endif
