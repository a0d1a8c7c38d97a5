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

void pmux_progress_show(struct pmux_progress *progress, u64 done_bytes)
{
	if (!progress->doing || !progress->total || pmux_now() < progress->next_time)
		return;
	fprintf(stderr, "pmux: %s: %3" PRIu64 "%% of %" PRIu64 " MiB\r", progress->doing,
		100 * done_bytes / progress->total, progress->total >> 20);
	progress->next_time = pmux_now() + INTERVAL;
	progress->shown = true;
}

void pmux_progress_end(struct pmux_progress *progress)
{
	if (progress->shown)
		fprintf(stderr, "%48s\r", "");
}
