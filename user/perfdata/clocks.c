// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "perfdata/clocks.h"
#include "perfdata/jitdump.h"
#include "util/alloc.h"

#define DRIFT_NS	20000	/* of one clock from another, that is worth a reading */
#define MOST_READINGS	8192

static u64 recorded(const struct pmux_note_clock *reading)
{
	return reading->time[PMUX_CLOCK_RECORDED];
}

void pmux_clocks_add(struct pmux_clocks *clocks, const struct pmux_note_clock *reading)
{
	if (recorded(reading) > (clocks->count ? recorded(&clocks->readings[clocks->count - 1]) : 0))
		*pmux_array_push(clocks->readings, clocks->count) = *reading;
}

static bool has_drifted(const struct pmux_note_clock *from, const struct pmux_note_clock *to)
{
	for (enum pmux_clock clock = 0; clock < PMUX_NR_CLOCKS; clock++) {
		u64 drift = to->time[clock] - from->time[clock] - (recorded(to) - recorded(from));

		if (drift + DRIFT_NS > 2 * DRIFT_NS)
			return true;
	}
	return false;
}

/* Drop every other reading of the older half. */
static void thin_out(struct pmux_clocks *clocks)
{
	struct pmux_clocks kept = {};

	for (size_t i = 0; i < clocks->count; i += i < clocks->count / 2 ? 2 : 1)
		pmux_clocks_add(&kept, &clocks->readings[i]);
	free(clocks->readings);
	*clocks = kept;
}

void pmux_clocks_offer(struct pmux_clocks *clocks, const struct pmux_note_clock *reading)
{
	if (!clocks->count || has_drifted(&clocks->readings[clocks->count - 1], reading)) {
		/* A clock may have been set. The reading before keeps that step short. */
		pmux_clocks_add(clocks, &clocks->latest);
		pmux_clocks_add(clocks, reading);
	}
	if (clocks->count >= MOST_READINGS)
		thin_out(clocks);
	clocks->latest = *reading;
}

/* Between two readings, by a straight line; outside them, by the nearest. */
u64 pmux_clocks_convert(const struct pmux_clocks *clocks, u64 time, enum pmux_clock from,
			enum pmux_clock to)
{
	const struct pmux_note_clock *low = clocks->readings, *high;

	if (from == to)
		return time;
	high = low + clocks->count - 1;
	if (time <= low->time[from])
		return low->time[to] - MIN(low->time[from] - time, low->time[to]);
	if (time >= high->time[from])
		return high->time[to] + MIN(time - high->time[from], UINT64_MAX - high->time[to]);
	while (high - low > 1) {
		const struct pmux_note_clock *middle = low + (high - low) / 2;

		if (middle->time[from] <= time)
			low = middle;
		else
			high = middle;
	}
	/* A clock that was set back stands still in between. */
	return low->time[to] + (u64)((__uint128_t)(time - low->time[from]) *
				     (MAX(high->time[to], low->time[to]) - low->time[to]) /
				     (high->time[from] - low->time[from]));
}

static u64 from_monotonic(const void *clocks, u64 time)
{
	return pmux_clocks_convert(clocks, time, PMUX_CLOCK_MONOTONIC, PMUX_CLOCK_RECORDED);
}

bool pmux_clocks_convert_jitdump(const struct pmux_clocks *clocks, void *data, size_t size)
{
	struct pmux_jitdump dump;

	if (!pmux_jitdump_open(&dump, data, size))
		return false;
	if (!(dump.header.flags & PMUX_JITDUMP_ARCH_TIMESTAMP))
		pmux_jitdump_retime(data, size, from_monotonic, clocks);
	return true;
}
