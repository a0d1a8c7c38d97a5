/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics that a recording carries, and their figures for a row of window sums. */
#ifndef PMUX_METRICS_FIGURES_H
#define PMUX_METRICS_FIGURES_H

#include "events/formula.h"
#include "metrics/window_sums.h"
#include "perfdata/notes.h"

/* A figure needs each of its events to have been in so many kept windows. */
#define PMUX_LEAST_WINDOWS 10

struct pmux_recorded_metric {
	char *name, *unit, *text;	/* foreign text; the last is the formula */
	unsigned int level;		/* in the top-down tree, from 1; 0 outside it */
	struct pmux_formula formula;
	u16 events[PMUX_NOTE_METRIC_EVENTS];	/* as in struct pmux_note_metric */
	u64 unsure;
	const char *silent_event;	/* or NULL; if set, the metric has no figures */
};

struct pmux_recorded_metrics {
	struct pmux_recorded_metric *list;	/* the tree's first: each node, then its children */
	size_t count;			/* 0 in a recording with no windows */
	size_t unreadable;		/* damaged notes, which are left out */
	char *core;
	u32 window_cycles;
};

/* With 95% confidence, the kept windows' true value is within @margin. Both may be NaN. */
struct pmux_figure {
	double value, margin;
};

void pmux_recorded_metrics_read(struct pmux_recorded_metrics *metrics,
				const struct pmux_recording *recording);
void pmux_recorded_metrics_free(struct pmux_recorded_metrics *metrics);
/* Find the events that the core may lack, and that counted nothing in any row of @sums. */
void pmux_recorded_metrics_check(struct pmux_recorded_metrics *metrics,
				 const struct pmux_window_sums *sums);
/* Such an event of one metric, or NULL. */
const char *pmux_metric_silent_event(const struct pmux_recorded_metric *metric,
				     const struct pmux_window_sums *sums);

/* How many standard errors make a margin, if so many batches have windows. */
double pmux_margin_factor(double batches);
/* page/figures.js works this out too, for the threads and the time that its reader selects. */
struct pmux_figure pmux_figure_of(const struct pmux_recorded_metric *metric,
				  const struct pmux_window_sums *sums, const u64 *key);

/* Most of a row's windows were dropped, so its figures may not hold for the rest of it. */
static inline bool pmux_figures_are_doubtful(const struct pmux_window_tally *tally)
{
	return tally->left + tally->returned > 2 * tally->kept;
}

#endif
