/* SPDX-License-Identifier: GPL-2.0-only */
/* The records in a range of a recording, one by one. Trace data is passed over unread. */
#ifndef PMUX_PERFDATA_WALK_H
#define PMUX_PERFDATA_WALK_H

#include "perfdata/content.h"
#include "perfdata/records.h"

struct pmux_walk {
	struct pmux_content_view *view;
	struct pmux_range rest;		/* at the end, the bytes that are no whole record */
	struct pmux_bytes held;		/* the first of those */
	size_t stride;			/* how many were read last */

	/* The latest record and its trace, which the record itself may have only in part. */
	struct pmux_range record, trace;
	bool trace_is_cut;
};

static inline struct pmux_walk pmux_walk_over(struct pmux_content_view *view, struct pmux_range records)
{
	return (struct pmux_walk){ .view = view, .rest = records };
}

/* @record lasts until the next call. Nothing else may use the view meanwhile. */
bool pmux_walk_next(struct pmux_walk *walk, struct pmux_perf_record *record);

#endif
