// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "profile/env.h"
#include "spe/sources.h"
#include "util/alloc.h"
#include "util/text.h"

#define SPE_INFO_V1_SIZE	16
#define FORMAT_LOST		BIT_ULL(4)

/* Notes only grow, and what a shorter one lacks is 0. */
#define read_note(bytes, note) memcpy(note, (bytes).data, MIN((bytes).size, sizeof(*(note))))

void pmux_env_init(struct pmux_env *env)
{
	env->page_size = 4096;
	pmux_hashmap_init(&env->skipped, 1, 1);
}

void pmux_env_free(struct pmux_env *env)
{
	pmux_hashmap_free(&env->skipped);
	pmux_array_for_each(note, env->attachments, env->nr_attachments)
		free(note->data);
	free(env->attachments);
	pmux_array_for_each(note, env->metrics, env->nr_metrics)
		free(note->data);
	free(env->metrics);
	free(env->clocks.readings);
}

static void absorb_note(struct pmux_env *env, u64 type, struct pmux_bytes bytes)
{
	struct pmux_note_machine machine = {};
	struct pmux_note_cpu_totals totals = {};
	struct pmux_note_clock clock = {};
	struct pmux_note_cpu cpu = {};
	struct pmux_note_end end = {};

	switch (type) {
	case PMUX_NOTE_MACHINE:
		read_note(bytes, &machine);
		env->ours = true;
		if (machine.page_size && powerof2(machine.page_size))
			env->page_size = machine.page_size;
		break;
	case PMUX_NOTE_CPU:
		read_note(bytes, &cpu);
		if (cpu.cpu < PMUX_MAX_CPUS)
			env->cpu_midr[cpu.cpu] = cpu.midr;
		break;
	case PMUX_NOTE_SPE:
		read_note(bytes, &env->spe);
		break;
	case PMUX_NOTE_WINDOWS:
		read_note(bytes, &env->windows);
		break;
	case PMUX_NOTE_METRIC:
		pmux_buffer_add(pmux_array_push(env->metrics, env->nr_metrics), bytes.data, bytes.size);
		break;
	case PMUX_NOTE_CPU_TOTALS:
		read_note(bytes, &totals);
		pmux_losses_add_cpu_totals(&env->losses, &totals);
		break;
	case PMUX_NOTE_CLOCK:
		read_note(bytes, &clock);
		pmux_clocks_add(&env->clocks, &clock);
		break;
	case PMUX_NOTE_PART:
		env->is_part = true;
		break;
	case PMUX_NOTE_FILE:
		pmux_buffer_add(pmux_array_push(env->attachments, env->nr_attachments), bytes.data,
				bytes.size);
		break;
	case PMUX_NOTE_END:
		read_note(bytes, &end);
		env->closed = true;
		pmux_losses_add_end(&env->losses, &end);
		break;
	default:
		break;
	}
}

static void absorb_spe_info_v2(struct pmux_env *env, struct pmux_bytes words)
{
	struct pmux_bytes header = words;

	pmux_take_u64(&header);
	pmux_take(&words, pmux_take_u64(&header), sizeof(u64));
	env->spe_pmu_type = pmux_take_u64(&header);
	for (u64 left = pmux_take_u64(&header); left && words.size; left--) {
		struct pmux_bytes rest;
		u64 cpu;

		pmux_take_u64(&words);
		cpu = pmux_take_u64(&words);
		rest = pmux_take(&words, pmux_take_u64(&words), sizeof(u64));
		if (cpu < PMUX_MAX_CPUS)
			env->cpu_midr[cpu] = pmux_take_u64(&rest);
	}
}

static void absorb_trace_info(struct pmux_env *env, const struct pmux_perf_record *record)
{
	struct pmux_perf_auxtrace_info info;
	struct pmux_bytes words = pmux_perf_record_unpack(record, &info);

	/* A file has one kind of trace. Data that was indexed as SPE's needs SPE's event. */
	if (env->trace_type != PMUX_PERF_AUXTRACE_SPE)
		env->trace_type = info.type;
	if (info.type != PMUX_PERF_AUXTRACE_SPE)
		return;
	if (words.size <= SPE_INFO_V1_SIZE)
		env->spe_pmu_type = pmux_take_u64(&words);
	else
		absorb_spe_info_v2(env, words);
}

void pmux_env_absorb(struct pmux_env *env, const struct pmux_perf_record *record)
{
	struct pmux_perf_event_update update;
	struct pmux_bytes note;

	if (record->type == PMUX_RECORD_AUXTRACE_INFO) {
		absorb_trace_info(env, record);
	} else if (record->type == PMUX_RECORD_TIME_CONV) {
		env->clock = (struct pmux_perf_time_conv){};
		read_note(record->whole, &env->clock);
		env->has_clock = env->clock.mult;
	} else {
		note = pmux_perf_record_unpack(record, &update);
		absorb_note(env, update.type, note);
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

static void reconcile_losses(struct pmux_env *env, const struct pmux_perf_events *events)
{
	bool has_samples = false, repeated = false;
	u64 *seen = env->seen, *count = env->losses.count;

	for (size_t i = 0; i < events->count; i++) {
		has_samples |= events->list[i]->samples;
		repeated |= events->list[i]->attr.read_format & FORMAT_LOST;
	}
	/* perf's events share a ring, so what its dummy event lost may have been samples. */
	seen[has_samples && !env->ours ? PMUX_LOSS_SAMPLES : PMUX_LOSS_SIDEBAND_RECORDS] +=
		env->lost_on_dummy;
	/* Newer perfs end with each event's total, which the LOST records have told already. */
	if (!repeated)
		seen[PMUX_LOSS_SAMPLES] += env->lost_by_event;
	else if (has_samples)
		seen[PMUX_LOSS_SAMPLES] = MAX(seen[PMUX_LOSS_SAMPLES], env->lost_by_event);
	/* The chunk before a fault is marked truncated too, and the totals tell them apart. */
	seen[PMUX_LOSS_SPE_GAPS] -= MIN(seen[PMUX_LOSS_SPE_GAPS], count[PMUX_LOSS_SPE_FAULTS]);

	for (enum pmux_loss loss = 0; loss < PMUX_NR_LOSSES; loss++)
		count[loss] = MAX(count[loss], seen[loss]);
}

void pmux_env_finish(struct pmux_env *env, const struct pmux_perf_file *file,
		     struct pmux_symbols *symbols)
{
	if (!file->cpuid || pmux_parse_midr(file->cpuid, &env->file_midr))
		env->file_midr = 0;
	for (unsigned int cpu = 0; cpu < PMUX_MAX_CPUS && !env->file_midr; cpu++)
		env->file_midr = env->cpu_midr[cpu];
	pmux_array_for_each(note, env->attachments, env->nr_attachments) {
		attach(symbols, pmux_buffer_bytes(note));
		free(note->data);
	}
	env->nr_attachments = 0;
	reconcile_losses(env, &file->events);
}

/* PMUX_NR_CLOCKS if @typed names none. */
static enum pmux_clock clock_named(const char *typed)
{
	char *copy = pmux_strdup(typed), *name = pmux_text_trim(copy);
	enum pmux_clock clock = PMUX_NR_CLOCKS;

	name += strncasecmp(name, "clock_", strlen("clock_")) ? 0 : strlen("clock_");
	if (!strcasecmp(name, "monotonic") || !strcasecmp(name, "mono"))
		clock = PMUX_CLOCK_MONOTONIC;
	else if (!strcasecmp(name, "realtime") || !strcasecmp(name, "real"))
		clock = PMUX_CLOCK_REALTIME;
	free(copy);
	return clock;
}

int pmux_env_choose_clock(struct pmux_env *env, const struct pmux_perf_file *file, const char *typed)
{
	const struct perf_event_attr *attr = &file->events.list[0]->attr;
	enum pmux_clock clock;

	if (!typed)
		return 0;
	clock = clock_named(typed);
	if (clock == PMUX_NR_CLOCKS)
		return pmux_fail(EINVAL, "--clock takes monotonic or realtime, not '%s'", typed);
	/* perf record -k */
	if (attr->use_clockid &&
	    attr->clockid == (clock == PMUX_CLOCK_MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME))
		return 0;
	if (!env->clocks.count)
		return pmux_fail(ENODATA, "'%s' does not relate its times to that clock; pmux 0.1.0 did not, nor does perf without -k, so record again",
				 file->name);
	env->shown_clock = clock;
	return 0;
}

u64 pmux_env_midr(const struct pmux_env *env, s32 cpu)
{
	u64 own = cpu >= 0 && cpu < PMUX_MAX_CPUS ? env->cpu_midr[cpu] : 0;

	return env->given_midr ?: own ?: env->file_midr;
}
