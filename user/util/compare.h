/* SPDX-License-Identifier: GPL-2.0-only */
/* Comparison of numbers, for sorting. */
#ifndef PMUX_UTIL_COMPARE_H
#define PMUX_UTIL_COMPARE_H

#include "util/base.h"

/* As strcmp(), for numbers. Chain several with "?:". */
static inline int pmux_compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

#endif
