/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A jitdump has the times of CLOCK_MONOTONIC, which NTP steers, and a recording those of the
 * scheduler's clock, which it does not. So the two are compared all through the run.
 */
#ifndef PMUX_RECORD_JIT_CLOCK_H
#define PMUX_RECORD_JIT_CLOCK_H

#include "device/session.h"

/* Starts zeroed; free() the readings. */
struct pmux_jit_clock {
	struct pmux_clock_reading {
		u64 monotonic, recorded;
	} *readings;
	size_t count;
};

/* Compare the clocks, unless that was done less than a second ago. */
int pmux_jit_clock_read(struct pmux_jit_clock *clock, struct pmux_session *session);
/* Give a jitdump the recording's times. False if @data is none. */
bool pmux_jit_clock_convert(const struct pmux_jit_clock *clock, void *data, size_t size);

#endif
