/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples and incidents, merged into the order of time. */
#ifndef PMUX_PROFILE_ORDERED_H
#define PMUX_PROFILE_ORDERED_H

#include "profile/recording.h"

struct pmux_timeline;

/* One of the two, or at the end neither. */
struct pmux_moment {
	const struct pmux_sample *sample;	/* not yet resolved, and so not filtered */
	const struct pmux_incident *incident;	/* has passed the filters */
};

struct pmux_timeline *pmux_timeline_open(struct pmux_recording *recording, bool shows_progress);
void pmux_timeline_close(struct pmux_timeline *timeline);
/* A sample lasts until the next call. Those with no time keep the order of the file. */
struct pmux_moment pmux_timeline_next(struct pmux_timeline *timeline);

#endif
