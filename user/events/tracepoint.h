/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's tracepoints, as tracefs describes them. */
#ifndef PMUX_EVENTS_TRACEPOINT_H
#define PMUX_EVENTS_TRACEPOINT_H

#include "util/base.h"

/* Both are silent, and return -errno on failure. Letter case does not matter. */
int pmux_tracepoint_id(const char *system, const char *name);
/* Where a field is in the tracepoint's raw data. */
int pmux_tracepoint_offset(const char *system, const char *name, const char *field);
/* Why one of those gave @error, and what to do. */
const char *pmux_tracepoint_explain(int error);

#endif
