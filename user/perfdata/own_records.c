// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "perfdata/own_records.h"
#include "util/alloc.h"
#include "util/compare.h"

struct pmux_sample_id pmux_own_record_id(const struct pmux_perf_record *record)
{
	const struct pmux_own_sample *sample = (const void *)record->whole.data;

	if (record->type >= PMUX_RECORD_FIRST_USER)
		return (struct pmux_sample_id){};
	if (record->type != PERF_RECORD_SAMPLE)
		return ((const struct pmux_sample_id *)(record->whole.data + record->whole.size))[-1];
	return (struct pmux_sample_id){
		sample->pid, sample->tid, sample->time, sample->cpu, 0, sample->id,
	};
}

static int compare_times(const void *left, const void *right)
{
	const struct pmux_timed_record *a = left, *b = right;

	return pmux_compare(a->time, b->time) ?: pmux_compare((uintptr_t)a->header,
							      (uintptr_t)b->header);
}

struct pmux_timed_records pmux_records_by_time(const struct pmux_buffer *records)
{
	struct pmux_bytes rest = pmux_buffer_bytes(records);
	struct pmux_timed_records sorted = {};
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record))
		*pmux_array_push(sorted.list, sorted.count) = (struct pmux_timed_record){
			pmux_own_record_id(&record).time, (const void *)record.whole.data,
		};
	if (sorted.count)
		qsort(sorted.list, sorted.count, sizeof(*sorted.list), compare_times);
	return sorted;
}

struct pmux_perf_record pmux_timed_record(const struct pmux_timed_record *timed)
{
	struct pmux_bytes bytes = { .data = (const u8 *)timed->header, .size = timed->header->size };
	struct pmux_perf_record record = {};

	pmux_perf_record_next(&bytes, &record);
	return record;
}
