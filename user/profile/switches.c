// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/switches.h"
#include "util/alloc.h"

/* A CPU's records come from one ring, so they are in time order already. */
static void add_timeslice(struct pmux_timeslices *timeslices, u64 from, s32 pid, s32 tid)
{
	if (timeslices->count) {
		const struct pmux_timeslice *last = &timeslices->list[timeslices->count - 1];

		if (last->tid == tid)
			return;
		from = MAX(from, last->from);
	}
	*pmux_array_push(timeslices->list, timeslices->count) =
		(struct pmux_timeslice){ from, pid, tid };
}

void pmux_switches_absorb(struct pmux_switches *switches, const struct pmux_perf_record *record,
			  const struct pmux_perf_origin *origin)
{
	bool out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct pmux_bytes body = record->body;
	s32 named_pid = (s32)pmux_take_u32(&body);
	s32 named_tid = (s32)pmux_take_u32(&body);
	struct pmux_timeslices *timeslices;

	if (!origin->timed || origin->cpu < 0 || origin->cpu >= PMUX_MAX_CPUS)
		return;
	timeslices = &switches->cpus[origin->cpu];
	if (record->type == PERF_RECORD_ITRACE_START) {
		add_timeslice(timeslices, timeslices->count ? origin->time : 0, named_pid,
			      named_tid);
		return;
	}
	/* The first thread to leave a CPU is the one that had it from the start. */
	if (!out || !timeslices->count)
		add_timeslice(timeslices, out ? 0 : origin->time, origin->pid, origin->tid);
	if (out && record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		add_timeslice(timeslices, origin->time, named_pid, named_tid);
}

void pmux_switches_free(struct pmux_switches *switches)
{
	for (unsigned int cpu = 0; cpu < PMUX_MAX_CPUS; cpu++)
		free(switches->cpus[cpu].list);
}

static bool has_timeslices(const struct pmux_switches *switches, s32 cpu)
{
	return cpu >= 0 && cpu < PMUX_MAX_CPUS && switches->cpus[cpu].count;
}

const struct pmux_timeslice *pmux_switches_find(const struct pmux_switches *switches, s32 cpu,
						u64 time, const struct pmux_timeslice *hint)
{
	const struct pmux_timeslice *first, *low, *high;

	if (!has_timeslices(switches, cpu))
		return NULL;
	first = switches->cpus[cpu].list;
	high = first + switches->cpus[cpu].count;
	if (hint && hint >= first && hint < high - 1 && hint->from <= time && time < hint[1].from)
		return hint;
	for (low = first; low < high;) {
		const struct pmux_timeslice *middle = low + (high - low) / 2;

		if (middle->from <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low > first ? low - 1 : NULL;
}

void pmux_switches_narrow(const struct pmux_switches *switches, s32 cpu, u64 time, u64 *from,
			  u64 *until)
{
	const struct pmux_timeslice *timeslice = pmux_switches_find(switches, cpu, time, NULL);
	const struct pmux_timeslice *next;

	if (!has_timeslices(switches, cpu))
		return;
	next = timeslice ? timeslice + 1 : switches->cpus[cpu].list;
	if (timeslice)
		*from = MAX(*from, timeslice->from);
	if (next < switches->cpus[cpu].list + switches->cpus[cpu].count)
		*until = MIN(*until, next->from - 1);
}

const struct pmux_timeslice *pmux_switches_next(const struct pmux_switches *switches, s32 cpu,
						const struct pmux_timeslice *timeslice)
{
	return timeslice + (timeslice + 1 < switches->cpus[cpu].list + switches->cpus[cpu].count);
}
