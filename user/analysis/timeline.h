/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples and incidents, merged into the order of time. */
#ifndef PMUX_ANALYSIS_TIMELINE_H
#define PMUX_ANALYSIS_TIMELINE_H

#include "analysis/recording.h"
#include "analysis/resolve.h"

struct pmux_timeline_reader {
	/* Each takes what has passed the filters, and returns false to stop. */
	bool (*sample)(void *context, const struct pmux_sample *sample);
	bool (*incident)(void *context, const struct pmux_incident *incident);
	bool shows_progress;
};

/* In the caller's thread. Samples with no time keep the order of the file. */
void pmux_timeline_read(struct pmux_recording *recording, struct pmux_resolver *resolver,
			const struct pmux_timeline_reader *reader, void *context);

#endif
