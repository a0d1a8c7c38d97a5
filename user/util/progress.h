/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on a terminal's standard error, for work that turns out to be long. */
#ifndef PMUX_UTIL_PROGRESS_H
#define PMUX_UTIL_PROGRESS_H

#include "util/base.h"

struct pmux_progress {
	const char *doing;		/* NULL if standard error is no terminal */
	u64 total;
	u64 next_time;
	bool shown;
	bool in_steps;
};

void pmux_progress_start(struct pmux_progress *progress, const char *doing, u64 total_bytes);
/* For work that is not bytes: only the percentage is shown, and from the start. */
void pmux_progress_start_steps(struct pmux_progress *progress, const char *doing, u64 steps);
void pmux_progress_show(struct pmux_progress *progress, u64 done_bytes);
void pmux_progress_end(struct pmux_progress *progress);

#endif
