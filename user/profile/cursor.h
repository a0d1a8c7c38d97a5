/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples of an extent, one by one, with no task or map yet. */
#ifndef PMUX_PROFILE_CURSOR_H
#define PMUX_PROFILE_CURSOR_H

#include "perfdata/walk.h"
#include "profile/recording.h"
#include "spe/extract.h"

struct pmux_cursor {
	struct pmux_sample sample;
	const struct pmux_recording *recording;
	const struct pmux_extent *extent;
	struct pmux_content_view view;
	struct pmux_walk walk;		/* over a run of records */
	struct pmux_hashmap totals;	/* (id, thread) -> a group member's running total */
	struct pmux_count *counts;
	bool windows;			/* counting windows are samples too */
	struct pmux_decoded decoded;
	struct pmux_spe_decoder decoder;
};

struct pmux_cursor *pmux_cursor_new(const struct pmux_recording *recording);
/* Add what the cursor found to @decoded, which may be NULL, and free it. */
void pmux_cursor_free(struct pmux_cursor *cursor, struct pmux_decoded *decoded);
void pmux_cursor_start(struct pmux_cursor *cursor, const struct pmux_extent *extent);

/* The bytes that it will decode next. */
static inline const u8 *pmux_cursor_position(const struct pmux_cursor *cursor)
{
	return cursor->extent->spe ? cursor->decoder.data + cursor->decoder.at : cursor->walk.held.data;
}

/* The bit of pmux_spe_record.has that gives a record a time; 0 if the recording has no clock. */
static inline u32 pmux_cursor_timed_if(const struct pmux_cursor *cursor)
{
	return cursor->recording->env.has_clock ? PMUX_HAS_TICKS : 0;
}

/* The time of an SPE record. One that is not @timed gets the time of its extent. */
static inline u64 pmux_cursor_time(const struct pmux_cursor *cursor,
				   const struct pmux_spe_record *hw, bool timed)
{
	return likely(timed) ? pmux_ticks_to_ns(&cursor->recording->env.clock, hw->ticks) :
			       cursor->extent->time;
}

/* Go past the @records SPE records before @position, which the caller read with a lookahead. */
static inline void pmux_cursor_take_batch(struct pmux_cursor *cursor, size_t position, u64 records,
					  u64 untimed)
{
	pmux_spe_skip_to(&cursor->decoder, position);
	cursor->decoded.records += records;
	cursor->decoded.untimed += untimed;
}

/* pmux_cursor_next() for an extent of perf records. */
bool pmux_cursor_next_in_run(struct pmux_cursor *cursor);

/* Put the next sample in @cursor->sample. */
static inline bool pmux_cursor_next(struct pmux_cursor *cursor)
{
	struct pmux_sample *sample = &cursor->sample;

	if (!cursor->extent->spe)
		return pmux_cursor_next_in_run(cursor);
	if (!pmux_spe_next(&cursor->decoder, &sample->hw))
		return false;
	sample->timed = sample->hw.has & pmux_cursor_timed_if(cursor);
	sample->time = pmux_cursor_time(cursor, &sample->hw, sample->timed);
	sample->kernel = sample->hw.el;
	sample->pid = -1;
	sample->tid = cursor->extent->tid;
	sample->weight = sample->hw.lat_total;
	cursor->decoded.records++;
	cursor->decoded.untimed += !sample->timed;
	return true;
}

#endif
