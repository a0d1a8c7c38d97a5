// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <unistd.h>

#include "util/duration.h"
#include "util/progress.h"

#define FIRST_DELAY	(500 * NSEC_PER_MSEC)
#define INTERVAL	(100 * NSEC_PER_MSEC)

void pmux_progress_start(struct pmux_progress *progress, const char *doing, u64 total_bytes)
{
	*progress = (struct pmux_progress){
		.doing = isatty(STDERR_FILENO) ? doing : NULL,
		.total = total_bytes,
		.next_time = pmux_now() + FIRST_DELAY,
	};
}

void pmux_progress_start_steps(struct pmux_progress *progress, const char *doing, u64 steps)
{
	pmux_progress_start(progress, doing, steps);
	progress->in_steps = true;
	progress->next_time = 0;
	pmux_progress_show(progress, 0);
}

void pmux_progress_show(struct pmux_progress *progress, u64 done_bytes)
{
	if (!progress->doing || !progress->total || pmux_now() < progress->next_time)
		return;
	fprintf(stderr, "pmux: %s: %3" PRIu64 "%%", progress->doing,
		100 * done_bytes / progress->total);
	if (!progress->in_steps)
		fprintf(stderr, " of %" PRIu64 " MiB", progress->total >> 20);
	fputc('\r', stderr);
	progress->next_time = pmux_now() + INTERVAL;
	progress->shown = true;
}

void pmux_progress_end(struct pmux_progress *progress)
{
	if (progress->shown)
		fprintf(stderr, "%48s\r", "");
	progress->shown = false;
}
