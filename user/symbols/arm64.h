/* SPDX-License-Identifier: GPL-2.0-only */
/* What a DSO's arm64 instructions and call frame information say about an address. */
#ifndef PMUX_SYMBOLS_ARM64_H
#define PMUX_SYMBOLS_ARM64_H

#include "symbols/symbols.h"

/* 0, which is no instruction, if there is no arm64 code at @offset. */
u32 pmux_dso_instruction(struct pmux_dso *dso, u64 offset);

/*
 * Does arm64 code at @offset have no frame record of its own (a leaf, a prologue
 * or an epilogue), with its return address in the link register? If so, a
 * frame-pointer chain skips its caller, and the link register belongs second in
 * the chain. False if unknown. Answers are not cached.
 */
bool pmux_dso_returns_by_link_register(struct pmux_dso *dso, u64 offset);

#endif
