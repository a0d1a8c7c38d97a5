/* SPDX-License-Identifier: GPL-2.0-only */
/* What is worked out from counts: the ratio beside each, metrics, and caveats. */
#ifndef PMUX_STAT_METRICS_H
#define PMUX_STAT_METRICS_H

#include "output/terminal.h"
#include "stat/result.h"

#define PMUX_MAX_RATIOS 2

struct pmux_ratio {
	double value;
	const char *unit;
	enum pmux_colour colour;
};

/* Fill in the ratios that go beside a row, and return how many there are. */
size_t pmux_row_ratios(const struct pmux_stat_plan *plan, const struct pmux_stat_row *row,
		       const struct pmux_value *values, u64 elapsed,
		       struct pmux_ratio ratios[PMUX_MAX_RATIOS]);

struct pmux_metric_value {
	double value;		/* NaN if there is none */
	double share;		/* of the time that its least counted event was counted */
	enum pmux_count_status status;
};

struct pmux_metric_value pmux_metric_value(const struct pmux_metric *metric,
					   const struct pmux_value *values);
/* Of a mean: the standard error of the metric over the runs, as a percentage of it. Or NaN. */
double pmux_metric_spread(const struct pmux_metric *metric, const struct pmux_scope *scope);
/* The worst status and the least share among the counts that exist. It has no value. */
struct pmux_metric_value pmux_scope_trust(const struct pmux_stat_plan *plan,
					  const struct pmux_scope *scope);
/* A thread or a cgroup has no software count but the times. Only the total has the uncore's. */
bool pmux_scope_has(const struct pmux_stat_plan *plan, const struct pmux_scope *scope,
		    size_t counter);
/* @metric may be NULL, for a ratio of core events. */
bool pmux_scope_has_metric(const struct pmux_scope *scope, const struct pmux_metric *metric);

/* Whether it counts nanoseconds on a CPU. */
bool pmux_event_is_clock(const struct pmux_event *event);
/* A new sentence on why a total may mislead, or NULL. */
char *pmux_count_caveat(const struct pmux_stat_plan *plan, size_t counter,
			const struct pmux_value *total);

#endif
