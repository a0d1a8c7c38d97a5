// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "record/off_cpu.h"
#include "util/alloc.h"

/* In @unordered, these types stand for what the kernel has no record of. No real ones come here. */
#define WAKEUP		PERF_RECORD_READ
#define DEPARTURE	PERF_RECORD_SWITCH	/* taken as a switch to the thread */
#define SLEEPER		PERF_RECORD_LOST
#define PC_REGISTER	32
#define TIDY_EVERY	4096	/* new threads */

struct sleeper_record {
	struct perf_event_header header;
	u64 pc;
};

struct wait {
	struct pmux_own_sample *sample;	/* NULL while the thread runs; its time is the start */
	/*
	 * Its switch or its wake-up was seen, so the kind of wait is known. Without that, the wait
	 * began as the events were being turned on or off, and lies outside the recording.
	 */
	bool left;
	bool exited;			/* its last switch is no wait */
};

void pmux_off_cpu_init(struct pmux_off_cpu *off_cpu)
{
	pmux_hashmap_init(&off_cpu->waits, 1, howmany(sizeof(struct wait), sizeof(u64)));
}

static struct wait *wait_at(const struct pmux_off_cpu *off_cpu, size_t number)
{
	return (struct wait *)pmux_hashmap_values(&off_cpu->waits, number);
}

void pmux_off_cpu_free(struct pmux_off_cpu *off_cpu)
{
	for (size_t i = 0; i < off_cpu->waits.count; i++)
		free(wait_at(off_cpu, i)->sample);
	pmux_hashmap_free(&off_cpu->waits);
	free(off_cpu->unordered.data);
}

void pmux_off_cpu_add(struct pmux_off_cpu *off_cpu, const struct pmux_perf_record *record)
{
	off_cpu->latest = MAX(off_cpu->latest, pmux_own_record_id(record).time);
	pmux_buffer_add(&off_cpu->unordered, record->whole.data, record->whole.size);
}

static void add_bare(struct pmux_off_cpu *off_cpu, u32 type, u32 tid, u64 time)
{
	struct perf_event_header header = { .type = type };

	pmux_encode(&off_cpu->unordered, &header, sizeof(header), NULL, 0,
		    &(struct pmux_sample_id){ .tid = tid, .time = time });
}

void pmux_off_cpu_add_wakeup(struct pmux_off_cpu *off_cpu, u32 tid, u64 time)
{
	add_bare(off_cpu, WAKEUP, tid, time);
}

void pmux_off_cpu_add_departure(struct pmux_off_cpu *off_cpu, u32 tid, u64 time)
{
	add_bare(off_cpu, DEPARTURE, tid, time);
}

void pmux_off_cpu_add_sleeper(struct pmux_off_cpu *off_cpu, const struct pmux_sleeper *sleeper,
			      u64 time)
{
	struct sleeper_record record = { .header.type = SLEEPER, .pc = sleeper->pc };

	pmux_encode(&off_cpu->unordered, &record, sizeof(record), NULL, 0, &(struct pmux_sample_id){
		.pid = sleeper->pid, .tid = sleeper->tid, .time = time, .cpu = sleeper->cpu,
	});
}

/* Make a sample of the wait up to @time, from which it goes on. */
static void emit(struct pmux_off_cpu *off_cpu, struct pmux_own_sample *sample, u64 time)
{
	u64 start = MAX(sample->time, off_cpu->from);

	if (time <= start)
		return;
	sample->period = time - start;
	sample->time = time;
	pmux_buffer_add(off_cpu->out, sample, sample->header.size);
	off_cpu->samples++;
}

static void forget(struct wait *wait)
{
	free(wait->sample);
	wait->sample = NULL;
	wait->left = false;
}

/* The kernel gives a stack copy all the room that was asked for. Keep only what it filled. */
static void shorten_stack(struct pmux_own_sample *sample, u64 *stack)
{
	u64 filled = stack[0] ? roundup(stack[1 + stack[0] / sizeof(u64)], sizeof(u64)) : 0;

	if (!filled || filled >= stack[0])
		return;
	sample->header.size -= stack[0] - filled;
	stack[1 + filled / sizeof(u64)] = stack[1 + stack[0] / sizeof(u64)];
	stack[0] = filled;
}

/* After the period come the user's call chain, the registers' ABI, the registers and the stack. */
static struct pmux_own_sample *user_sample(const struct pmux_off_cpu *off_cpu,
					   const struct pmux_perf_record *record)
{
	const u64 *chain = ((const struct pmux_own_sample *)record->whole.data)->rest;
	const u64 *registers = chain + chain[0] + 2;
	struct pmux_own_sample *sample;

	if (registers[-1] != PERF_SAMPLE_REGS_ABI_64 || (!off_cpu->has_stack_copies && chain[0] < 2))
		return NULL;
	sample = memcpy(pmux_calloc(1, record->whole.size), record->whole.data, record->whole.size);
	sample->header.misc = PERF_RECORD_MISC_USER;
	sample->id = off_cpu->id + sample->cpu;
	sample->ip = off_cpu->has_stack_copies ? registers[PC_REGISTER] : chain[2];
	if (off_cpu->has_stack_copies)
		shorten_stack(sample, sample->rest + (registers - chain) + PC_REGISTER + 1);
	return pmux_realloc(sample, 1, sample->header.size);
}

/* The length of its call chain, its registers' ABI and the size of any stack are all 0. */
static struct pmux_own_sample *sleeper_sample(const struct pmux_off_cpu *off_cpu,
					      const struct pmux_perf_record *record)
{
	u16 size = sizeof(struct pmux_own_sample) + (2 + off_cpu->has_stack_copies) * sizeof(u64);
	struct pmux_own_sample *sample = pmux_calloc(1, size);
	struct pmux_sample_id id = pmux_own_record_id(record);

	*sample = (struct pmux_own_sample){
		.header = { .type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_USER, .size = size },
		.id = off_cpu->id + id.cpu,
		.ip = ((const struct sleeper_record *)record->whole.data)->pc,
		.pid = id.pid, .tid = id.tid, .time = id.time, .cpu = id.cpu,
	};
	return sample;
}

static void go_on_waiting(struct pmux_off_cpu *off_cpu, struct wait *wait,
			  const struct pmux_perf_record *record, u64 time)
{
	u16 *misc = &wait->sample->header.misc;

	if (record->type == WAKEUP && !(*misc & PMUX_PERF_MISC_RUNNABLE)) {
		emit(off_cpu, wait->sample, time);
		wait->left = true;
		*misc |= PMUX_PERF_MISC_RUNNABLE;
	} else if (record->type == WAKEUP) {
		return;
	} else if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		if (wait->left)
			emit(off_cpu, wait->sample, time);
		forget(wait);
	} else {
		wait->left = true;
		if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
			*misc |= PMUX_PERF_MISC_RUNNABLE;
	}
}

static void apply(struct pmux_off_cpu *off_cpu, const struct pmux_perf_record *record)
{
	struct pmux_sample_id id = pmux_own_record_id(record);
	bool of_task = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
	u64 tid = of_task ? ((const struct pmux_perf_task *)record->whole.data)->tid : id.tid;
	struct wait *wait;

	if (!of_task && record->type != PERF_RECORD_SAMPLE && record->type != SLEEPER) {
		wait = (struct wait *)pmux_hashmap_find(&off_cpu->waits, &tid);
		if (wait && wait->sample)
			go_on_waiting(off_cpu, wait, record, id.time);
		return;
	}
	wait = (struct wait *)pmux_hashmap_at(&off_cpu->waits, &tid);
	/* It has moved between two of the target's cgroups. */
	if (record->type == SLEEPER && wait->sample)
		return;
	forget(wait);
	if (of_task)
		wait->exited = record->type == PERF_RECORD_EXIT;
	else if (record->type == SLEEPER)
		*wait = (struct wait){ .sample = sleeper_sample(off_cpu, record), .left = true };
	else if (!wait->exited)
		wait->sample = user_sample(off_cpu, record);
}

static bool is_alive(u64 tid)
{
	return (s32)tid > 0 && !pmux_thread_is_gone((pid_t)tid);
}

/* A thread that is gone may still have the end of its wait among the newer records. */
static bool keep_wait(void *context, const u64 *tid, u64 *values)
{
	struct wait *wait = (struct wait *)values;

	return wait->sample || (wait->exited && is_alive(*tid));
}

static void settle_until(struct pmux_off_cpu *off_cpu, u64 until)
{
	struct pmux_timed_records sorted = pmux_records_by_time(&off_cpu->unordered);
	struct pmux_buffer rest = {};

	pmux_array_for_each(timed, sorted.list, sorted.count) {
		struct pmux_perf_record record = pmux_timed_record(timed);

		if (timed->time <= until)
			apply(off_cpu, &record);
		else
			pmux_buffer_add(&rest, record.whole.data, record.whole.size);
	}
	free(sorted.list);
	free(off_cpu->unordered.data);
	off_cpu->unordered = rest;
	if (off_cpu->waits.count < off_cpu->tidy_count + TIDY_EVERY)
		return;
	pmux_hashmap_keep(&off_cpu->waits, keep_wait, NULL);
	off_cpu->tidy_count = off_cpu->waits.count;
}

void pmux_off_cpu_settle(struct pmux_off_cpu *off_cpu)
{
	settle_until(off_cpu, off_cpu->complete_until);
	off_cpu->complete_until = off_cpu->latest;
}

void pmux_off_cpu_cut(struct pmux_off_cpu *off_cpu, u64 time, bool resume)
{
	settle_until(off_cpu, time);
	for (size_t i = 0; i < off_cpu->waits.count; i++) {
		struct wait *wait = wait_at(off_cpu, i);

		if (wait->left)
			emit(off_cpu, wait->sample, time);
		if (!resume)
			forget(wait);
	}
	if (!resume)
		off_cpu->unordered.length = 0;
}
