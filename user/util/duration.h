/* SPDX-License-Identifier: GPL-2.0-only */
/* Lengths of time, in nanoseconds. */
#ifndef PMUX_UTIL_DURATION_H
#define PMUX_UTIL_DURATION_H

#include "util/base.h"

/*
 * "10.5", or a number with ms, s, m, h or d. A bare number counts in @unit,
 * such as NSEC_PER_SEC. 0 is allowed. A failure is explained, naming @option.
 */
int pmux_duration_parse(const char *option, const char *text, u64 unit, u64 *ns);

/* CLOCK_MONOTONIC. */
u64 pmux_now(void);

#endif
