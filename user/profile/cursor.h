/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples of an extent, one by one, with no task or image yet. */
#ifndef PMUX_PROFILE_CURSOR_H
#define PMUX_PROFILE_CURSOR_H

#include "profile/recording.h"

struct pmux_cursor {
	struct pmux_sample sample;
	const struct pmux_recording *recording;
	const struct pmux_extent *extent;
	struct pmux_bytes rest;		/* of a run of records */
	struct pmux_hashmap totals;	/* (id, thread) -> a group member's running total */
	struct pmux_count *counts;
	struct pmux_decoded decoded;
	struct pmux_spe_decoder decoder;
};

struct pmux_cursor *pmux_cursor_new(const struct pmux_recording *recording);
/* Add what the cursor found to @decoded, which may be NULL, and free it. */
void pmux_cursor_free(struct pmux_cursor *cursor, struct pmux_decoded *decoded);
void pmux_cursor_start(struct pmux_cursor *cursor, const struct pmux_extent *extent);

/* How far into the file it has read. */
static inline const u8 *pmux_cursor_position(const struct pmux_cursor *cursor)
{
	return cursor->extent->spe ? cursor->decoder.data + cursor->decoder.at : cursor->rest.data;
}

bool pmux_cursor_next_in_run(struct pmux_cursor *cursor);

/* Put the next sample in @cursor->sample. */
static inline bool pmux_cursor_next(struct pmux_cursor *cursor)
{
	const struct pmux_env *env = &cursor->recording->env;
	struct pmux_sample *sample = &cursor->sample;

	if (!cursor->extent->spe)
		return pmux_cursor_next_in_run(cursor);
	if (!pmux_spe_next(&cursor->decoder, &sample->hw))
		return false;
	sample->timed = env->has_clock && (sample->hw.has & PMUX_HAS_TICKS);
	if (likely(sample->timed)) {
		sample->time = pmux_ticks_to_ns(&env->clock, sample->hw.ticks);
	} else {
		sample->time = cursor->extent->time;
		cursor->decoded.untimed++;
	}
	sample->kernel = sample->hw.el;
	sample->pid = -1;
	sample->tid = cursor->extent->tid;
	sample->weight = sample->hw.lat_total;
	cursor->decoded.records++;
	return true;
}

#endif
