/* SPDX-License-Identifier: GPL-2.0-only */
/* The options, fitted to a machine: the session's configuration and the file's header. */
#ifndef PMUX_RECORD_PLAN_H
#define PMUX_RECORD_PLAN_H

#include "device/session.h"
#include "events/parse.h"
#include "perfdata/header.h"
#include "record/options.h"

/* Ids of records: one of these, plus the CPU. */
#define PMUX_ID_SIDEBAND	(UINT64_C(1) << 16)
#define PMUX_ID_SPE		(UINT64_C(2) << 16)
#define PMUX_ID_PMU(index)	((UINT64_C(3) + (index)) << 16)
#define PMUX_ID_WINDOWS		PMUX_ID_PMU(ARMPMU_X_MAX_EVENTS)
#define PMUX_ID_SOURCE(index)	PMUX_ID_PMU(ARMPMU_X_MAX_EVENTS + 1 + (index))

#define PMUX_DEFAULT_FREQUENCY	4000
#define PMUX_LINK_REGISTER_MASK	BIT_ULL(30)

enum pmux_source_role {
	PMUX_SOURCE_SAMPLES,		/* they go to the file */
	PMUX_SOURCE_LEAVES,		/* a thread leaves its CPU; see off_cpu.h */
	PMUX_SOURCE_SCHEDULER,		/* all wake-ups and switches */
	PMUX_SOURCE_MOVES,		/* any task changes its cgroup */
	PMUX_SOURCE_TRIGGER,		/* the function of --snapshot-at is called */
};

/* An event for perf_event_open(). */
struct pmux_source {
	enum pmux_source_role role;
	const char *name;
	struct perf_event_attr attr;
	u64 id;				/* in the file, for the first two roles */
	u32 tid_at;			/* where a thread's id is in its tracepoint's raw data */
};

/* It points into itself, so it cannot be copied. */
struct pmux_record_plan {
	struct pmux_session_plan session;
	struct pmux_header_desc header;

	/* The session's events: the user's, and then any of SAMPLE_POP to SAMPLE_COLLISION. */
	struct armpmu_x_event *events;
	const char **names;
	size_t nr_user_events;

	u64 off_cpu_id;			/* of those samples, less the CPU; or 0 */
	struct pmux_window_plan windows; /* in use if @session has them */

	struct pmux_source *sources;
	size_t nr_sources;

	struct armpmu_x_spe_config spe;
	const char *spe_name;		/* NULL without SPE */
	u32 spe_branch_types;		/* not 0 if SPE stands in for BRBE */
	u32 levels;			/* of everything recorded */

	struct pmux_core_types core_types;
	const struct pmux_core *core;	/* the first type's, in which names are looked up */
	struct pmux_event_list typed;
	struct pmux_perf_header_event *header_events;
	struct pmux_cpus present;
};

/* Prints the reason for a failure. Free the plan either way. */
int pmux_record_plan_make(struct pmux_record_plan *plan, const struct pmux_record_opts *opts,
			  const struct pmux_machine *machine);
void pmux_record_plan_free(struct pmux_record_plan *plan);

static inline bool pmux_record_plan_discards(const struct pmux_record_plan *plan)
{
	return plan->spe.flags & ARMPMU_X_SPE_DISCARD;
}

/* Does anything go to the file? */
static inline bool pmux_record_plan_has_data(const struct pmux_record_plan *plan)
{
	return plan->session.ring_bytes || plan->spe.ring_bytes || plan->nr_sources;
}

static inline bool pmux_source_has_samples(const struct pmux_source *source)
{
	return source->role == PMUX_SOURCE_SAMPLES || source->role == PMUX_SOURCE_LEAVES;
}

static inline const struct perf_event_attr *
pmux_record_plan_sideband_attr(const struct pmux_record_plan *plan)
{
	return &plan->header.events[plan->header.nr_events - 1].attr;
}

#endif
