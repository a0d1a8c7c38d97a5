/* SPDX-License-Identifier: GPL-2.0-only */
/* Event strings, as -e takes them: "cycles:u,{ld_spec,r71},arm_spe_0/load_filter=1/". */
#ifndef PMUX_EVENTS_PARSE_H
#define PMUX_EVENTS_PARSE_H

#include "armpmu_x.h"
#include "events/core.h"
#include "events/pmus.h"

#define PMUX_MAX_EVENT_STRING	65536
#define PMUX_MAX_EVENTS		1024
/* The one software event that is not the kernel's: the elapsed time, which stat itself keeps. */
#define PMUX_DURATION_TIME	0xffff

enum pmux_event_kind {
	PMUX_EVENT_PMU,		/* code is the PMU's event number */
	PMUX_EVENT_SOFTWARE,	/* code is a PERF_COUNT_SW_*, or PMUX_DURATION_TIME */
	PMUX_EVENT_TRACEPOINT,	/* code is its id */
	PMUX_EVENT_SPE,		/* see spe_terms */
	PMUX_EVENT_UNCORE,	/* see uncore */
};

struct pmux_event {
	char *name;		/* as typed, with its modifiers */
	enum pmux_event_kind kind;
	u32 code;
	/* Its table's name for it. NULL for a raw number, a software event and SPE. */
	const char *table_name;
	u32 fallback;		/* a second choice of code, for perf's generic names; or 0 */
	bool user, kernel;	/* at least one is set */
	bool sample_read;	/* :S, on a leader: it is sampled, and its group only read */
	u8 precise;		/* how many times :p was given */
	u64 period, freq;	/* at most one is not 0 */
	unsigned int group;	/* the same within one {}, counting from 1; 0 outside */
	char *spe_terms;	/* the text between SPE's slashes, unparsed; may be "" */
	const char *uncore;	/* unparsed, such as "arm_dsu/l3d_cache/"; in @name, or a table */
};

static inline u32 pmux_event_levels(const struct pmux_event *event)
{
	return (event->user ? ARMPMU_X_LEVEL_USER : 0) |
	       (event->kernel ? ARMPMU_X_LEVEL_KERNEL : 0);
}

static inline bool pmux_event_is_duration(const struct pmux_event *event)
{
	return event->kind == PMUX_EVENT_SOFTWARE && event->code == PMUX_DURATION_TIME;
}

/* Is it counted or sampled by perf_event_open(), and not by the module? */
static inline bool pmux_event_is_the_kernels(const struct pmux_event *event)
{
	return event->kind == PMUX_EVENT_TRACEPOINT ||
	       (event->kind == PMUX_EVENT_SOFTWARE && !pmux_event_is_duration(event));
}

struct pmux_event_list {
	const struct pmux_pmus *pmus;	/* the caller's to set; if NULL, uncore events are refused */
	struct pmux_event *events;
	size_t count;
	unsigned int nr_groups;
};

/*
 * Add the events of @text to @list, which starts empty, and which refers to @core from then on.
 * Prints the cause of a failure, with the nearest matches for an unknown name. The name of an
 * event that only other cores have is accepted here: pmux_event_support() refuses it.
 */
int pmux_events_parse(const char *text, const struct pmux_core *core,
		      struct pmux_event_list *list);
void pmux_events_free(struct pmux_event_list *list);

#endif
