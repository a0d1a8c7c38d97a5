/* SPDX-License-Identifier: GPL-2.0-only */
/* "pmux reg diff": the registers that differ between two CPUs or dumps. */
#ifndef PMUX_REG_DIFF_H
#define PMUX_REG_DIFF_H

#include "reg/dump.h"

/* One side of a comparison. */
struct pmux_diff_side {
	const struct pmux_reg_dump *dump;
	u32 cpu;
	const char *source;		/* a file's name, or NULL for the machine */
};

/* Append to the array @diffs an object that lists the registers which differ. */
void pmux_diff_add(json_t *diffs, struct pmux_diff_side first, struct pmux_diff_side second);
void pmux_diffs_print(const json_t *diffs, FILE *out);

#endif
