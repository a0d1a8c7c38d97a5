/* SPDX-License-Identifier: GPL-2.0-only */
/* The pass that counts a recording's branches from, to and within one binary. */
#ifndef PMUX_EXPORT_TRACES_H
#define PMUX_EXPORT_TRACES_H

#include "export/binary.h"
#include "util/hashmap.h"

struct pmux_recording;

enum pmux_trace_kind {
	PMUX_TRACE_STACK,		/* an entry of a branch stack */
	PMUX_TRACE_TAKEN,		/* these two are SPE's records */
	PMUX_TRACE_NOT_TAKEN,
};

/* A branch, and where the code went on to. Each is an offset in the binary, or PMUX_OUTSIDE. */
struct pmux_trace {
	u64 kind;
	u64 from, to;
	u64 next;			/* the source of the next branch in the stack, if it has one */
	u64 count, mispredicted;
};

/*
 * Fill @traces, whose entries are struct pmux_trace. Explains a failure: the recording has no
 * branches, only some kinds of them, or none of this binary. Free @traces even then.
 */
int pmux_traces_collect(struct pmux_recording *recording, const struct pmux_binary *binary,
			struct pmux_hashmap *traces);

#endif
