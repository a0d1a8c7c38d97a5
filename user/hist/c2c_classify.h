/* SPDX-License-Identifier: GPL-2.0-only */
/* Who uses which bytes of a contended line, and so whether the sharing is false or true. */
#ifndef PMUX_HIST_C2C_CLASSIFY_H
#define PMUX_HIST_C2C_CLASSIFY_H

#include "hist/c2c.h"

/* Fill in the size, source and variable. @code is the instruction's offset in its dso. */
void pmux_c2c_access_describe(struct pmux_c2c_access *access, u64 code,
			      const struct pmux_sym *variable, u64 within);
/* Sort a line's accesses, merge those that would print the same, and set its counts and kind. */
void pmux_c2c_classify(struct pmux_c2c_line *line, unsigned int line_bytes);
/* For qsort(): 0 if two accesses, once described, are one use of a line. */
int pmux_c2c_access_compare(const void *left, const void *right);

#endif
