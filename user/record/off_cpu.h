/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Time off the CPU. The kernel samples a thread's stack as it leaves a CPU, and tells when it is
 * woken and when it runs again. From those come up to two samples of that stack, whose periods are
 * the nanoseconds for which it was blocked, and then runnable.
 */
#ifndef PMUX_RECORD_OFF_CPU_H
#define PMUX_RECORD_OFF_CPU_H

#include "perfdata/own_records.h"
#include "util/hashmap.h"
#include "workload/processes.h"

struct pmux_off_cpu {
	/* The caller's to set. */
	u64 id;				/* of the samples, less the CPU */
	bool has_stack_copies;
	struct pmux_buffer *out;
	u64 from;			/* no earlier time counts */

	u64 samples;			/* that were made */
	struct pmux_hashmap waits;	/* tid -> struct wait */
	size_t tidy_count;
	struct pmux_buffer unordered;	/* records that wait for earlier ones from other CPUs */
	u64 latest, complete_until;
};

void pmux_off_cpu_init(struct pmux_off_cpu *off_cpu);
void pmux_off_cpu_free(struct pmux_off_cpu *off_cpu);

/* A SAMPLE of a thread that leaves its CPU, a SWITCH_CPU_WIDE, a FORK or an EXIT. */
void pmux_off_cpu_add(struct pmux_off_cpu *off_cpu, const struct pmux_perf_record *record);
void pmux_off_cpu_add_wakeup(struct pmux_off_cpu *off_cpu, u32 tid, u64 time);
/* The thread is the target's no more, so any wait of its ends. */
void pmux_off_cpu_add_departure(struct pmux_off_cpu *off_cpu, u32 tid, u64 time);
/* A wait that was under way when its thread came to be watched, at @time. It has no stack. */
void pmux_off_cpu_add_sleeper(struct pmux_off_cpu *off_cpu, const struct pmux_sleeper *sleeper,
			      u64 time);
/* After each reading of all rings. What came before the last one's records is now known. */
void pmux_off_cpu_settle(struct pmux_off_cpu *off_cpu);
/* All is known up to @time: make samples of the waits so far. They go on only if @resume. */
void pmux_off_cpu_cut(struct pmux_off_cpu *off_cpu, u64 time, bool resume);

#endif
