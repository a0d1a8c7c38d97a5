// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "flight/task_log.h"
#include "flight/task_table.h"
#include "util/alloc.h"

/* When this much has come, the older half is folded. */
#define LOG_BYTES	(8U << 20)

struct pmux_task_log {
	bool keeps_samples;
	u64 off_cpu_id;
	struct pmux_task_table table;
	u64 whole_from;
	struct pmux_buffer records;
};

struct pmux_task_log *pmux_task_log_new(bool keeps_samples, u64 off_cpu_id)
{
	struct pmux_task_log *log = pmux_calloc(1, sizeof(*log));

	log->keeps_samples = keeps_samples;
	log->off_cpu_id = off_cpu_id;
	pmux_task_table_init(&log->table);
	return log;
}

void pmux_task_log_free(struct pmux_task_log *log)
{
	if (!log)
		return;
	pmux_task_table_free(&log->table);
	free(log->records.data);
	free(log);
}

/* Fold the records up to @until, and then on to the @part-th of them all, if that is not 0. */
static void fold(struct pmux_task_log *log, u64 until, size_t part)
{
	struct pmux_timed_records sorted = pmux_records_by_time(&log->records);
	struct pmux_buffer rest = {};

	if (!sorted.count)
		return;
	if (part)
		until = sorted.list[sorted.count / part].time;
	pmux_array_for_each(timed, sorted.list, sorted.count) {
		struct pmux_perf_record record = pmux_timed_record(timed);

		if (timed->time <= until)
			pmux_task_table_apply(&log->table, &record);
		else
			pmux_buffer_add(&rest, record.whole.data, record.whole.size);
	}
	pmux_task_table_tidy(&log->table, until, sorted.list[sorted.count - 1].time);
	log->whole_from = MAX(log->whole_from, until + 1);
	free(sorted.list);
	free(log->records.data);
	log->records = rest;
}

void pmux_task_log_fold(struct pmux_task_log *log, u64 until)
{
	fold(log, until, 0);
}

static bool tells_of_tasks(u32 type)
{
	return type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_KSYMBOL ||
	       type == PERF_RECORD_SWITCH_CPU_WIDE;
}

void pmux_task_log_add(void *context, const struct pmux_buffer *records)
{
	struct pmux_bytes rest = pmux_buffer_bytes(records);
	struct pmux_task_log *log = context;
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record))
		if (tells_of_tasks(record.type) ||
		    (log->keeps_samples && record.type < PMUX_RECORD_FIRST_USER))
			pmux_buffer_add(&log->records, record.whole.data, record.whole.size);
	if (log->records.length >= LOG_BYTES)
		fold(log, 0, 2);
}

u64 pmux_task_log_whole_from(const struct pmux_task_log *log)
{
	return log->whole_from;
}

/* Only the part of it that lies in @window. Its time is its end, and its period its length. */
static void copy_wait(const struct pmux_own_sample *wait, struct pmux_window window,
		      struct pmux_buffer *out)
{
	u64 from = MAX(wait->time - wait->period, window.from), until = MIN(wait->time, window.until);
	struct pmux_own_sample *copy;

	if (from >= until)
		return;
	copy = memcpy(pmux_buffer_extend(out, wait->header.size), wait, wait->header.size);
	copy->time = until;
	copy->period = until - from;
}

void pmux_task_log_copy(const struct pmux_task_log *log, struct pmux_window window,
			struct pmux_buffer *out)
{
	struct pmux_bytes rest = pmux_buffer_bytes(&log->records);
	struct pmux_perf_record record;

	pmux_task_table_copy(&log->table, out);
	while (pmux_perf_record_next(&rest, &record)) {
		struct pmux_sample_id id = pmux_own_record_id(&record);
		bool lasts = tells_of_tasks(record.type) || record.type == PERF_RECORD_LOST;

		if (record.type == PERF_RECORD_SAMPLE && id.id - id.cpu == log->off_cpu_id)
			copy_wait((const void *)record.whole.data, window, out);
		else if (id.time <= window.until && (lasts || id.time >= window.from))
			pmux_buffer_add(out, record.whole.data, record.whole.size);
	}
}
