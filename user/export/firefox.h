/* SPDX-License-Identifier: GPL-2.0-only */
/* The Firefox Profiler's processed format: its description, and a track for each thread and event. */
#ifndef PMUX_EXPORT_FIREFOX_H
#define PMUX_EXPORT_FIREFOX_H

#include "export/stacks.h"
#include "util/buffer.h"

/* The sort keys that the leaves must have as labels, in this order. */
#define PMUX_FIREFOX_LABELS		"pid,tid,comm,state,hw_dsrc"
/* A browser has to hold them all. */
#define PMUX_FIREFOX_MOST_SAMPLES	1000000

void pmux_firefox_write(struct pmux_stacks *stacks, struct pmux_buffer *out);

#endif
