// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/walk.h"

/* Few records lie between two chunks of a trace, so reads start small and grow. */
#define FIRST_STRIDE 2048

static bool read_on(struct pmux_walk *walk)
{
	struct pmux_range rest = walk->rest;

	if (walk->held.size == rest.size || walk->held.size > UINT16_MAX)
		return false;
	walk->stride = walk->stride ? MIN(8 * walk->stride, PMUX_PIECE_BYTES) : FIRST_STRIDE;
	walk->held = pmux_content_get(walk->view, pmux_range_take(&rest, walk->stride));
	return true;
}

bool pmux_walk_next(struct pmux_walk *walk, struct pmux_perf_record *record)
{
	u64 trace_size;

	while (unlikely(!pmux_perf_record_next(&walk->held, record)))
		if (!read_on(walk))
			return false;
	trace_size = record->trace.size;
	if (unlikely(record->trace.overrun)) {
		trace_size = pmux_perf_trace_size(record);
		walk->stride = 0;
	}
	walk->record = pmux_range_take(&walk->rest, record->whole.size);
	walk->trace = pmux_range_take(&walk->rest, trace_size);
	walk->trace_is_cut = walk->trace.size < trace_size;
	return true;
}
