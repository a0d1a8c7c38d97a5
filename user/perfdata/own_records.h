/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorder's own records while they are in memory: whole, aligned, and all of one layout. */
#ifndef PMUX_PERFDATA_OWN_RECORDS_H
#define PMUX_PERFDATA_OWN_RECORDS_H

#include "perfdata/encode.h"
#include "perfdata/records.h"

/* How each sample begins: PMUX_COMMON_SAMPLE_TYPE, and its period. */
struct pmux_own_sample {
	struct perf_event_header header;
	u64 id, ip;
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 period;
	u64 rest[];
};

struct pmux_timed_records {
	struct pmux_timed_record {
		u64 time;
		const struct perf_event_header *header;
	} *list;
	size_t count;
};

/* From the start of a sample, or the end of another of the kernel's kinds. Otherwise all 0. */
struct pmux_sample_id pmux_own_record_id(const struct pmux_perf_record *record);

/* A new list of those in @records, in which equal times keep their order. */
struct pmux_timed_records pmux_records_by_time(const struct pmux_buffer *records);
struct pmux_perf_record pmux_timed_record(const struct pmux_timed_record *timed);

#endif
