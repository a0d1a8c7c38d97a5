/* SPDX-License-Identifier: GPL-2.0-only */
/* The web page's charts: activity over time, and latency by data source. */
#ifndef PMUX_REPORT_CHARTS_H
#define PMUX_REPORT_CHARTS_H

#include "hist/insn_hist.h"
#include "output/json.h"
#include "util/hashmap.h"

struct pmux_charts {
	struct pmux_recording *recording;
	bool timed;
	u64 first, last;		/* the samples' times */
	struct pmux_hashmap slices;	/* (event, function, slice of time) -> period */
	struct pmux_hashmap latencies;	/* (event, source's name, cycles) -> samples */
};

struct pmux_charts pmux_charts_gather(struct pmux_recording *recording);
void pmux_charts_free(struct pmux_charts *charts);

/* One series for each of the first few of an event's @count functions; NULL with no times. */
json_t *pmux_charts_activity(const struct pmux_charts *charts, const struct pmux_insn_hist *hist,
			     size_t count);
/* For each data source, the latencies seen, rising, and the samples of each. */
json_t *pmux_charts_latency(const struct pmux_charts *charts, const struct pmux_perf_event *event);

#endif
