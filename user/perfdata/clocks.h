/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording has the times of the scheduler's clock. Programs and their logs have others, which
 * NTP steers. So the clocks are compared all through a run, and times are converted by that.
 */
#ifndef PMUX_PERFDATA_CLOCKS_H
#define PMUX_PERFDATA_CLOCKS_H

#include "perfdata/notes.h"

/* Starts zeroed; free() the readings. */
struct pmux_clocks {
	struct pmux_note_clock *readings;	/* oldest first */
	size_t count;
	struct pmux_note_clock latest;		/* the last that was offered, if it was not kept */
};

/* One that is no later than the last is ignored. */
void pmux_clocks_add(struct pmux_clocks *clocks, const struct pmux_note_clock *reading);
/* Add @reading if it says something new. Over days, older readings are thinned out. */
void pmux_clocks_offer(struct pmux_clocks *clocks, const struct pmux_note_clock *reading);
/* Unless @from and @to are the same, there must be a reading. */
u64 pmux_clocks_convert(const struct pmux_clocks *clocks, u64 time, enum pmux_clock from,
			enum pmux_clock to);
/* Give a jitdump the recording's times. False if @data is none. */
bool pmux_clocks_convert_jitdump(const struct pmux_clocks *clocks, void *data, size_t size);

#endif
