/* SPDX-License-Identifier: GPL-2.0-only */
/* Records of perf.data, appended to a buffer whose length is a multiple of 8. */
#ifndef PMUX_PERFDATA_ENCODE_H
#define PMUX_PERFDATA_ENCODE_H

#include "perfdata/format.h"
#include "util/buffer.h"

/* What every attr that we write has, and so what ends each of the kernel's kinds of record. */
#define PMUX_COMMON_SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
				 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define PMUX_MAX_RECORD		(UINT16_MAX & ~7)

struct pmux_sample_id {
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 id;
};

/*
 * A record from its @fixed part, which begins with a header whose size is
 * filled in here, then @size bytes of @data, padding, and @id if not NULL.
 */
void pmux_encode(struct pmux_buffer *out, const void *fixed, size_t fixed_size, const void *data,
		 size_t size, const struct pmux_sample_id *id);
/* An EVENT_UPDATE record: an event's name, or a note. @id is any event's. */
void pmux_encode_update(struct pmux_buffer *out, u64 type, u64 id, const void *data, size_t size);
/* The notes that embed a file in the recording. */
void pmux_encode_file(struct pmux_buffer *out, u64 id, const char *name, const void *data,
		      size_t size);

#endif
