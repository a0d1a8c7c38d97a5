/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording, open for reports.
 *
 * Opening makes one pass over the file. It indexes tasks and mappings over
 * time, and notes where the samples lie without decoding them. From then on
 * the index is read-only, and threads decode those extents in parallel.
 */
#ifndef PMUX_PROFILE_RECORDING_H
#define PMUX_PROFILE_RECORDING_H

#include "profile/env.h"
#include "profile/filter.h"
#include "profile/threads.h"

/* A chunk of SPE data, or a run of records whose samples are in time order. */
struct pmux_extent {
	struct pmux_range range;
	u64 time;			/* of its first sample; for SPE, of any without their own */
	s32 cpu, tid;			/* SPE only; -1 if unknown */
	bool spe;
};

/* Something that happened between samples: a loss, throttling or an exit. */
struct pmux_non_sample {
	struct pmux_perf_origin origin;
	u32 type;			/* PERF_RECORD_* */
	u64 value;			/* how many were lost, or the AUX flags */
};

struct pmux_recording {
	struct pmux_perf_file file;
	struct pmux_env env;
	struct pmux_filter filter;
	struct pmux_intern intern;
	struct pmux_threads threads;
	struct pmux_spe_source_file source_file;
	struct pmux_perf_event *spe_event;	/* or NULL */
	unsigned int nr_workers;		/* threads that decode: --threads */
	bool shows_inlined;			/* as in struct pmux_input */

	struct pmux_extent *extents;
	size_t nr_extents;
	struct pmux_non_sample *non_samples;
	size_t nr_non_samples;
	/* (extent, id, thread) -> the running total of a group's member before that extent */
	struct pmux_hashmap totals_before;
};

/* If @input has filters, call pmux_filter_prepare() next. */
int pmux_recording_open(const struct pmux_input *input, struct pmux_recording **result);
void pmux_recording_close(struct pmux_recording *recording);

/* The data-source table of a CPU, which may be -1; or NULL. */
const struct pmux_spe_sources *pmux_recording_sources(const struct pmux_recording *recording,
						      s32 cpu);

/* Members of a group count for each thread if they are inherited, or else for each id. */
static inline u64 pmux_counting_thread(const struct pmux_perf_origin *origin)
{
	return origin->event->attr.inherit ? (u32)origin->tid : 0;
}

#endif
