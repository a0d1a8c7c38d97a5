// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analysis/facts.h"
#include "armpmu_x.h"
#include "util/alloc.h"
#include "spe/sources.h"

#define SPE_INFO_V1_SIZE	16
#define FORMAT_LOST		BIT_ULL(4)

/* Notes only grow, and what a shorter one lacks is 0. */
#define read_note(bytes, note) memcpy(note, (bytes).data, MIN((bytes).size, sizeof(*(note))))

void pmux_facts_init(struct pmux_facts *facts)
{
	facts->page_size = 4096;
	pmux_tally_init(&facts->skipped, 1, 1);
}

void pmux_facts_free(struct pmux_facts *facts)
{
	pmux_tally_free(&facts->skipped);
	free(facts->attachments);
}

static void add_spe_count(struct pmux_spe_count *sum, const struct pmux_note_count *count)
{
	sum->estimated |= count->time_running < count->time_enabled;
	if (!count->time_running)
		return;
	sum->counted = true;
	sum->scaled += (double)count->count *
		       MAX((double)count->time_enabled / (double)count->time_running, 1);
}

static void absorb_tally(struct pmux_facts *facts, struct pmux_bytes bytes)
{
	struct pmux_note_tally tally = {};

	read_note(bytes, &tally);
	facts->noted.lost_samples += tally.lost_samples;
	facts->noted.throttles += tally.throttles;
	facts->noted.spe_gaps += tally.spe_gaps;
	facts->noted.spe_collisions += tally.spe_collisions;
	facts->lost_branch_stacks += tally.lost_branch_stacks;
	facts->dead_time += tally.spe_gap_time;
	facts->polled |= tally.flags & ARMPMU_X_STATUS_SPE_POLLED;
	facts->faults += !!tally.spe_fault;
	for (unsigned int i = 0; i < PMUX_SPE_COUNTERS; i++)
		add_spe_count(&facts->spe_counts[i], &tally.spe_counters[i]);
}

static void absorb_note(struct pmux_facts *facts, u64 type, struct pmux_bytes bytes)
{
	struct pmux_note_machine machine = {};
	struct pmux_note_cpu cpu = {};
	struct pmux_note_end end = {};

	switch (type) {
	case PMUX_NOTE_MACHINE:
		read_note(bytes, &machine);
		facts->ours = true;
		if (machine.page_size && powerof2(machine.page_size))
			facts->page_size = machine.page_size;
		break;
	case PMUX_NOTE_CPU:
		read_note(bytes, &cpu);
		if (cpu.cpu < PMUX_MAX_CPUS)
			facts->cpu_midr[cpu.cpu] = cpu.midr;
		break;
	case PMUX_NOTE_SPE:
		read_note(bytes, &facts->spe);
		break;
	case PMUX_NOTE_TALLY:
		absorb_tally(facts, bytes);
		break;
	case PMUX_NOTE_FILE:
		*pmux_array_push(facts->attachments, facts->attachment_count) = bytes;
		break;
	case PMUX_NOTE_END:
		read_note(bytes, &end);
		facts->closed = true;
		facts->lost_side_records = end.lost_side_records;
		facts->missed_threads = end.missed_threads + end.dropped_threads;
		break;
	default:
		break;
	}
}

static void absorb_spe_info_v2(struct pmux_facts *facts, struct pmux_bytes words)
{
	struct pmux_bytes header = words;

	pmux_take_u64(&header);
	pmux_take(&words, pmux_take_u64(&header), sizeof(u64));
	facts->spe_pmu_type = pmux_take_u64(&header);
	for (u64 left = pmux_take_u64(&header); left && words.size; left--) {
		struct pmux_bytes rest;
		u64 cpu;

		pmux_take_u64(&words);
		cpu = pmux_take_u64(&words);
		rest = pmux_take(&words, pmux_take_u64(&words), sizeof(u64));
		if (cpu < PMUX_MAX_CPUS)
			facts->cpu_midr[cpu] = pmux_take_u64(&rest);
	}
}

static void absorb_trace_info(struct pmux_facts *facts, const struct pmux_perf_record *record)
{
	struct pmux_perf_auxtrace_info info;
	struct pmux_bytes words = pmux_perf_record_unpack(record, &info);

	facts->trace_type = info.type;
	if (info.type != PMUX_PERF_AUXTRACE_SPE)
		return;
	if (words.size <= SPE_INFO_V1_SIZE)
		facts->spe_pmu_type = pmux_take_u64(&words);
	else
		absorb_spe_info_v2(facts, words);
}

void pmux_facts_absorb(struct pmux_facts *facts, const struct pmux_perf_record *record)
{
	struct pmux_perf_event_update update;
	struct pmux_bytes note;

	if (record->type == PMUX_RECORD_AUXTRACE_INFO) {
		absorb_trace_info(facts, record);
	} else if (record->type == PMUX_RECORD_TIME_CONV) {
		facts->clock = (struct pmux_perf_time_conv){};
		read_note(record->whole, &facts->clock);
		facts->has_clock = facts->clock.mult;
	} else {
		note = pmux_perf_record_unpack(record, &update);
		absorb_note(facts, update.type, note);
	}
}

static void attach(struct pmux_symbols *symbols, struct pmux_bytes bytes)
{
	struct pmux_note_file note;

	if (!pmux_take_copy(&bytes, &note, sizeof(note)) || note.size > bytes.size)
		return;
	note.name[sizeof(note.name) - 1] = '\0';
	pmux_symbols_attach(symbols, note.name, bytes.data, note.size);
}

static void reconcile_losses(struct pmux_facts *facts, const struct pmux_perf_events *events)
{
	bool has_samples = false, repeated = false;

	for (size_t i = 0; i < events->count; i++) {
		has_samples |= events->list[i]->samples;
		repeated |= events->list[i]->attr.read_format & FORMAT_LOST;
	}
	/* perf's events share a ring, so what its dummy event lost may have been samples. */
	if (has_samples && !facts->ours)
		facts->lost_samples += facts->lost_on_dummy;
	else
		facts->lost_side_records = MAX(facts->lost_side_records, facts->lost_on_dummy);
	/* Newer perfs end with each event's total, which the LOST records have told already. */
	if (!repeated)
		facts->lost_samples += facts->lost_by_event;
	else if (has_samples)
		facts->lost_samples = MAX(facts->lost_samples, facts->lost_by_event);

	facts->lost_samples = MAX(facts->lost_samples, facts->noted.lost_samples);
	facts->throttles = MAX(facts->throttles, facts->noted.throttles);
	/* The chunk before a fault is marked truncated too, and the tally tells them apart. */
	facts->gaps = MAX(facts->gaps - MIN(facts->gaps, facts->faults), facts->noted.spe_gaps);
	facts->collided_chunks = MAX(facts->collided_chunks, facts->noted.spe_collisions);
}

void pmux_facts_finish(struct pmux_facts *facts, const struct pmux_perf_file *file,
		       struct pmux_symbols *symbols)
{
	if (!file->cpuid || pmux_parse_midr(file->cpuid, &facts->file_midr))
		facts->file_midr = 0;
	for (unsigned int cpu = 0; cpu < PMUX_MAX_CPUS && !facts->file_midr; cpu++)
		facts->file_midr = facts->cpu_midr[cpu];
	for (size_t i = 0; i < facts->attachment_count; i++)
		attach(symbols, facts->attachments[i]);
	reconcile_losses(facts, &file->events);
}

u64 pmux_facts_midr(const struct pmux_facts *facts, s32 cpu)
{
	u64 own = cpu >= 0 && cpu < PMUX_MAX_CPUS ? facts->cpu_midr[cpu] : 0;

	return facts->given_midr ?: own ?: facts->file_midr;
}
