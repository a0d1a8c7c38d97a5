/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a recording, and which of them a record belongs to. */
#ifndef PMUX_PERFDATA_EVENTS_H
#define PMUX_PERFDATA_EVENTS_H

#include "util/bytes.h"
#include "perfdata/format.h"
#include "util/hashmap.h"

#define PMUX_MAX_FILE_EVENTS	4096
#define PMUX_MAX_FILE_IDS	(1 << 22)

struct pmux_perf_event {
	struct perf_event_attr attr;
	char *name;
	unsigned int index;		/* in pmux_perf_events.list */
	bool spe;			/* its samples are the file's SPE records */
	bool off_cpu;			/* see PMUX_OFF_CPU */
	u64 samples;			/* SAMPLE records in the file */
};

struct pmux_perf_events {
	struct pmux_perf_event **list;
	size_t count;
	struct pmux_hashmap ids;		/* id -> index */
};

/* The sample id, which ends a side-band record and begins a sample. -1 is unknown. */
struct pmux_perf_origin {
	struct pmux_perf_event *event;
	u64 time;
	bool timed;
	s32 pid, tid, cpu;
};

void pmux_perf_events_init(struct pmux_perf_events *events);
void pmux_perf_events_free(struct pmux_perf_events *events);
/* Silent; -E2BIG past the limits. */
int pmux_perf_events_add(struct pmux_perf_events *events, struct pmux_bytes attr,
			 struct pmux_bytes ids);
struct pmux_perf_event *pmux_perf_event_by_id(const struct pmux_perf_events *events, u64 id);
/* Name, by their attrs, the events that the file left unnamed. Mark the one of time off the CPU. */
void pmux_perf_events_name(struct pmux_perf_events *events);
/* Do events of two recordings count the same? A period or a precision makes no difference. */
bool pmux_perf_events_match(const struct pmux_perf_event *a, const struct pmux_perf_event *b);
/* Does the event only carry mappings, names and switches? */
bool pmux_perf_event_is_dummy(const struct pmux_perf_event *event);

/* Are its SAMPLE records counting windows? No other event has records without being sampled. */
static inline bool pmux_perf_event_has_windows(const struct pmux_perf_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_RAW) && event->attr.type == PERF_TYPE_RAW &&
	       !event->attr.sample_period;
}

/* The event of a SAMPLE record, or NULL. @body follows the header. */
struct pmux_perf_event *pmux_perf_event_of_sample(const struct pmux_perf_events *events,
						  struct pmux_bytes body);
/* The sample id of any other record of the kernel's. */
struct pmux_perf_origin pmux_perf_origin_of(const struct pmux_perf_events *events,
					    struct pmux_bytes body);

#endif
