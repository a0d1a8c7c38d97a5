/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples and non-sample records, merged into time order. */
#ifndef PMUX_PROFILE_ORDERED_H
#define PMUX_PROFILE_ORDERED_H

#include "profile/recording.h"

struct pmux_ordered;

/* One of the two, or at the end neither. */
struct pmux_ordered_record {
	const struct pmux_sample *sample;	/* not yet resolved, and so not filtered */
	const struct pmux_non_sample *non_sample;	/* has passed the filters */
};

struct pmux_ordered *pmux_ordered_open(struct pmux_recording *recording, bool shows_progress);
void pmux_ordered_close(struct pmux_ordered *ordered);
/* A sample lasts until the next call. Those with no time keep the order of the file. */
struct pmux_ordered_record pmux_ordered_next(struct pmux_ordered *ordered);

#endif
