// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/env.h"
#include "spe/sources.h"
#include "util/alloc.h"

#define SPE_INFO_V1_SIZE	16
#define FORMAT_LOST		BIT_ULL(4)

/* Notes only grow, and what a shorter one lacks is 0. */
#define read_note(bytes, note) memcpy(note, (bytes).data, MIN((bytes).size, sizeof(*(note))))

void pmux_env_init(struct pmux_env *facts)
{
	facts->page_size = 4096;
	pmux_hashmap_init(&facts->skipped, 1, 1);
}

void pmux_env_free(struct pmux_env *facts)
{
	pmux_hashmap_free(&facts->skipped);
	free(facts->attachments);
}

static void absorb_note(struct pmux_env *facts, u64 type, struct pmux_bytes bytes)
{
	struct pmux_note_machine machine = {};
	struct pmux_note_cpu_totals tally = {};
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
	case PMUX_NOTE_CPU_TOTALS:
		read_note(bytes, &tally);
		pmux_losses_add_cpu_totals(&facts->losses, &tally);
		break;
	case PMUX_NOTE_FILE:
		*pmux_array_push(facts->attachments, facts->attachment_count) = bytes;
		break;
	case PMUX_NOTE_END:
		read_note(bytes, &end);
		facts->closed = true;
		pmux_losses_add_end(&facts->losses, &end);
		break;
	default:
		break;
	}
}

static void absorb_spe_info_v2(struct pmux_env *facts, struct pmux_bytes words)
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

static void absorb_trace_info(struct pmux_env *facts, const struct pmux_perf_record *record)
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

void pmux_env_absorb(struct pmux_env *facts, const struct pmux_perf_record *record)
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

static void reconcile_losses(struct pmux_env *facts, const struct pmux_perf_events *events)
{
	bool has_samples = false, repeated = false;
	u64 *seen = facts->seen, *count = facts->losses.count;

	for (size_t i = 0; i < events->count; i++) {
		has_samples |= events->list[i]->samples;
		repeated |= events->list[i]->attr.read_format & FORMAT_LOST;
	}
	/* perf's events share a ring, so what its dummy event lost may have been samples. */
	seen[has_samples && !facts->ours ? PMUX_LOSS_SAMPLES : PMUX_LOSS_SIDE_RECORDS] +=
		facts->lost_on_dummy;
	/* Newer perfs end with each event's total, which the LOST records have told already. */
	if (!repeated)
		seen[PMUX_LOSS_SAMPLES] += facts->lost_by_event;
	else if (has_samples)
		seen[PMUX_LOSS_SAMPLES] = MAX(seen[PMUX_LOSS_SAMPLES], facts->lost_by_event);
	/* The chunk before a fault is marked truncated too, and the tally tells them apart. */
	seen[PMUX_LOSS_SPE_GAPS] -= MIN(seen[PMUX_LOSS_SPE_GAPS], count[PMUX_LOSS_SPE_FAULTS]);

	for (enum pmux_loss loss = 0; loss < PMUX_NR_LOSSES; loss++)
		count[loss] = MAX(count[loss], seen[loss]);
}

void pmux_env_finish(struct pmux_env *facts, const struct pmux_perf_file *file,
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

u64 pmux_env_midr(const struct pmux_env *facts, s32 cpu)
{
	u64 own = cpu >= 0 && cpu < PMUX_MAX_CPUS ? facts->cpu_midr[cpu] : 0;

	return facts->given_midr ?: own ?: facts->file_midr;
}
