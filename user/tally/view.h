/* SPDX-License-Identifier: GPL-2.0-only */
/* A view of the report's page: how it adds a sample to its tally, and what it gives the page. */
#ifndef PMUX_TALLY_VIEW_H
#define PMUX_TALLY_VIEW_H

#include "hist/insn_hist.h"
#include "tally/names.h"
#include "tally/tally.h"

/* One sample, as each view is given it. */
struct pmux_visit {
	struct pmux_resolver *resolver;
	const struct pmux_sample *sample;
	struct pmux_spot spot;
	const struct pmux_frame *frames;	/* its call chain */
	size_t nr_frames;
	bool selected;			/* it passes --symbol and --dso */
	bool reached;			/* or one of its callers does */
};

/* A load or store that passes the filters. */
static inline bool pmux_visit_is_access(const struct pmux_visit *visit)
{
	return visit->selected &&
	       (visit->sample->hw.op == PMUX_OP_LOAD || visit->sample->hw.op == PMUX_OP_STORE);
}

/* What the views share while they write. */
struct pmux_view_output {
	struct pmux_recording *recording;
	struct pmux_resolver *resolver;
	struct pmux_names names;
	size_t nr_events;		/* that have samples, and divide the page's room */
	const struct pmux_perf_event *event;	/* the one in hand */
	json_t *data;			/* of the whole page, for what belongs to no one event */
};

/* Each event has a tally for each view. @state is what @prepare gave, or else NULL. */
struct pmux_view {
	const char *name;		/* its key in an event's JSON */
	unsigned int key_words, nr_measures;
	size_t most_rows;		/* in all events together */
	bool nested;			/* see pmux_tally_merge() */
	bool windows;			/* it takes counting windows too, in the first event */

	/* Before the pass. It may be NULL, and then so is @finish. */
	void *(*prepare)(struct pmux_recording *recording);
	/* From any thread. */
	void (*take)(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit);
	/* Only for a tally that has items. */
	json_t *(*json)(const void *state, const struct pmux_tally *tally,
			struct pmux_view_output *output);
	/* Last of all. It frees @state. */
	void (*finish)(void *state, struct pmux_view_output *output);
};

extern const struct pmux_view pmux_activity_view, pmux_stacks_view;	/* view_stacks.c */
extern const struct pmux_view pmux_code_view;				/* view_code.c */
extern const struct pmux_view pmux_latency_view;			/* view_keys.c */
extern const struct pmux_view pmux_branches_view, pmux_branch_lines_view;
extern const struct pmux_view pmux_sharing_view;			/* view_sharing.c */
extern const struct pmux_view pmux_fields_view;				/* view_fields.c */
extern const struct pmux_view pmux_metrics_view;			/* view_metrics.c */

/* The names that the page has for the parts of a struct pmux_insn_stat. */
extern const char *const pmux_insn_measures[PMUX_INSN_PARTS];

#endif
