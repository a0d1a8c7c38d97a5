// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/jitdump.h"
#include "record/jit_clock.h"
#include "util/alloc.h"
#include "util/duration.h"

#define TRIES 3

int pmux_jit_clock_read(struct pmux_jit_clock *clock, struct pmux_session *session)
{
	struct pmux_clock_reading best = {};

	if (clock->count && pmux_now() - clock->readings[clock->count - 1].monotonic < NSEC_PER_SEC)
		return 0;
	/* A delay between the two reads makes their difference smaller, so take the greatest. */
	for (int i = 0; i < TRIES; i++) {
		struct armpmu_x_clock ours;
		int ret = pmux_session_clock(session, &ours);
		u64 now = pmux_now();

		if (ret)
			return ret;
		if (!i || (s64)(ours.now - now) > (s64)(best.recorded - best.monotonic))
			best = (struct pmux_clock_reading){ now, ours.now };
	}
	*pmux_array_push(clock->readings, clock->count) = best;
	return 0;
}

/* Between two readings, by a straight line; outside them, by the nearest. */
static u64 convert(const void *context, u64 time)
{
	const struct pmux_jit_clock *clock = context;
	const struct pmux_clock_reading *low = clock->readings, *high = low + clock->count - 1;

	if (time <= low->monotonic)
		return low->recorded - MIN(low->monotonic - time, low->recorded);
	if (time >= high->monotonic)
		return high->recorded + (time - high->monotonic);
	while (high - low > 1) {
		const struct pmux_clock_reading *middle = low + (high - low) / 2;

		if (middle->monotonic <= time)
			low = middle;
		else
			high = middle;
	}
	return low->recorded + (u64)((__uint128_t)(time - low->monotonic) *
				     (high->recorded - low->recorded) /
				     (high->monotonic - low->monotonic));
}

bool pmux_jit_clock_convert(const struct pmux_jit_clock *clock, void *data, size_t size)
{
	struct pmux_jitdump dump;

	if (!pmux_jitdump_open(&dump, data, size))
		return false;
	if (!(dump.header.flags & PMUX_JITDUMP_ARCH_TIMESTAMP))
		pmux_jitdump_retime(data, size, convert, clock);
	return true;
}
