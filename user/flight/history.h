/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's latest samples and SPE records, as they would have gone to the file. */
#ifndef PMUX_FLIGHT_HISTORY_H
#define PMUX_FLIGHT_HISTORY_H

#include <sys/uio.h>

#include "perfdata/encode.h"

/* Times of the recording, both included. */
struct pmux_window {
	u64 from, until;
};

/* Start from a struct that is zeroed but for @least. It holds up to about twice as much. */
struct pmux_history {
	size_t least;			/* bytes */
	u64 whole_from;			/* nothing from this time on has been dropped */
	struct pmux_buffer older, newer;
};

/* Whole records of our own. An AUXTRACE record comes with its AUX record and its trace. */
void pmux_history_add(struct pmux_history *history, const struct iovec *spans, int count);
/* Add what lies in @window to @out. SPE records without times go by the time of their chunk. */
void pmux_history_copy(const struct pmux_history *history, struct pmux_window window,
		       const struct pmux_perf_time_conv *clock, struct pmux_buffer *out);
void pmux_history_free(struct pmux_history *history);

#endif
