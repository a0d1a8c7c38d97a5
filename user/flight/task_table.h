/* SPDX-License-Identifier: GPL-2.0-only */
/* The live tasks at one time, each with the records that give its name and its mappings. */
#ifndef PMUX_FLIGHT_TASK_TABLE_H
#define PMUX_FLIGHT_TASK_TABLE_H

#include "perfdata/own_records.h"
#include "util/hashmap.h"

struct pmux_task_table {
	struct pmux_hashmap threads;	/* tid -> struct thread */
	struct pmux_hashmap processes;	/* pid -> struct process; the kernel is -1 */
	struct pmux_hashmap switches;	/* CPU -> its last switch */
};

void pmux_task_table_init(struct pmux_task_table *table);
void pmux_task_table_free(struct pmux_task_table *table);

/* Give it the records in order of time. Those that do not concern it are ignored. */
void pmux_task_table_apply(struct pmux_task_table *table, const struct pmux_perf_record *record);
/* Let go of what is dead or replaced. The table is of time @now, and records exist up to @latest. */
void pmux_task_table_tidy(struct pmux_task_table *table, u64 now, u64 latest);
/* Add to @out the records that would make this table. */
void pmux_task_table_copy(const struct pmux_task_table *table, struct pmux_buffer *out);

#endif
