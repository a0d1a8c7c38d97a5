/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a file that begins in the middle of a run must be told of tasks and mappings.
 *
 * The latest side-band records are kept as they came. Older ones are folded into a table of the
 * tasks that were alive at some time, so the memory does not grow with those that have exited.
 */
#ifndef PMUX_FLIGHT_TASK_LOG_H
#define PMUX_FLIGHT_TASK_LOG_H

#include "flight/history.h"

struct pmux_task_log;

/*
 * With @keeps_samples, it is also the history of the samples and losses that it is given.
 * @off_cpu_id is as in struct pmux_record_plan.
 */
struct pmux_task_log *pmux_task_log_new(bool keeps_samples, u64 off_cpu_id);
/* Safe on NULL. */
void pmux_task_log_free(struct pmux_task_log *log);

/* Any records of our own, roughly in order of time. The first argument is the log. */
void pmux_task_log_add(void *context, const struct pmux_buffer *records);
/* Nothing will be asked about the time up to @until, and all of its records have been added. */
void pmux_task_log_fold(struct pmux_task_log *log, u64 until);
/* The earliest time at which a window can begin. */
u64 pmux_task_log_whole_from(const struct pmux_task_log *log);
/* Add to @out the records that name everything in @window. */
void pmux_task_log_copy(const struct pmux_task_log *log, struct pmux_window window,
			struct pmux_buffer *out);

#endif
