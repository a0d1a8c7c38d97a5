/* SPDX-License-Identifier: GPL-2.0-only */
/* From the metrics that "record" is asked for to the events of the module's counting windows. */
#ifndef PMUX_WINDOWS_PLAN_H
#define PMUX_WINDOWS_PLAN_H

#include "stat/plan.h"
#include "util/buffer.h"

#define PMUX_DEFAULT_WINDOW	400	/* cycles */
#define PMUX_LEAST_WINDOW	50

/* Starts zeroed. */
struct pmux_window_opts {
	const char **metrics;		/* each -M */
	size_t nr_metrics;
	u64 topdown_levels;		/* 0: no top-down tree */
	const char *telemetry;		/* or NULL */
	u64 cycles;			/* 0 for the default */
};

/* Starts zeroed. It points into itself, so it cannot be copied. */
struct pmux_window_plan {
	struct armpmu_x_window_config config;
	struct armpmu_x_event *events;
	size_t nr_events;

	struct pmux_core_types core_types;
	struct pmux_stat_plan counting;	/* the metrics, and which events they need together */
	u16 *indexes;			/* for each of its counters: the place in @events */
};

static inline bool pmux_window_opts_any(const struct pmux_window_opts *opts)
{
	return opts->nr_metrics || opts->topdown_levels;
}

/* The caller gives @plan->config its id. Prints the reason for a failure. Free the plan anyway. */
int pmux_window_plan_make(struct pmux_window_plan *plan, const struct pmux_window_opts *opts,
			  const struct pmux_machine *machine, const struct pmux_cpus *cpus);
void pmux_window_plan_free(struct pmux_window_plan *plan);

/* The notes from which a report on any host works the metrics out. @id is any event's. */
void pmux_window_plan_add_notes(const struct pmux_window_plan *plan, struct pmux_buffer *out,
				u64 id);

#endif
