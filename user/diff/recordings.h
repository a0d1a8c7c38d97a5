/* SPDX-License-Identifier: GPL-2.0-only */
/* The changes between two recordings. Rows are paired by what they are called. */
#ifndef PMUX_DIFF_RECORDINGS_H
#define PMUX_DIFF_RECORDINGS_H

#include "diff/changes.h"
#include "hist/sort.h"
#include "profile/recording.h"

/* From sums of pmux_sample_period() to counts: an SPE record stands for its period of operations. */
static inline u64 pmux_diff_scale(const struct pmux_perf_event *event)
{
	return event->spe && !event->attr.freq && event->attr.sample_period ?
	       event->attr.sample_period : 1;
}

/* Explained. */
int pmux_diff_recordings(struct pmux_recording *old, struct pmux_recording *new,
			 const struct pmux_sort *sort, struct pmux_changes *changes);

#endif
