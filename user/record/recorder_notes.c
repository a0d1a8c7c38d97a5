// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "device/machine.h"
#include "record/kernel_symbols.h"
#include "record/recorder_notes.h"
#include "util/alloc.h"
#include "util/file.h"

#define ADD_NOTE(recorder, out, type, note) \
	pmux_encode_update(out, type, pmux_writer_note_id(&(recorder)->writer), &(note),	\
			   sizeof(note))

static int write_and_free(struct pmux_writer *writer, struct pmux_buffer *records)
{
	int ret = pmux_writer_flush(writer, records);

	free(records->data);
	return ret;
}

static void add_machine(const struct pmux_recorder *recorder, struct pmux_buffer *out)
{
	const struct pmux_machine *machine = recorder->machine;
	char *boot_id = pmux_file_read("/proc/sys/kernel/random/boot_id", NULL);
	struct pmux_note_machine note = {
		.pmu_mode = machine->pmu_mode,
		.features = machine->features,
		.timer_frequency = recorder->clock.frequency,
		.page_size = getpagesize(),
	};

	snprintf(note.module_version, sizeof(note.module_version), "%.31s", machine->version);
	snprintf(note.boot_id, sizeof(note.boot_id), "%.36s", boot_id ?: "");
	ADD_NOTE(recorder, out, PMUX_NOTE_MACHINE, note);
	free(boot_id);
}

static void add_cpu(const struct pmux_recorder *recorder, struct pmux_buffer *out,
		    const struct pmux_cpu_info *cpu)
{
	struct pmux_note_cpu note = {
		.cpu = cpu->cpu, .nr_counters = cpu->nr_counters,
		.midr = cpu->midr, .revidr = cpu->revidr, .dfr0 = cpu->dfr0, .dfr1 = cpu->dfr1,
		.pmceid = { cpu->pmceid[0], cpu->pmceid[1] }, .pmmir = cpu->pmmir,
		.pmbidr = cpu->pmbidr, .pmsidr = cpu->pmsidr,
	};

	ADD_NOTE(recorder, out, PMUX_NOTE_CPU, note);
}

static void add_programmed(const struct pmux_recorder *recorder, struct pmux_buffer *out,
			   const struct armpmu_x_status *status)
{
	struct pmux_note_programmed note = {
		.cpu = status->cpu,
		.pmscr = status->pmscr, .pmsirr = status->pmsirr, .pmsfcr = status->pmsfcr,
		.pmsevfr = status->pmsevfr, .pmsnevfr = status->pmsnevfr,
		.pmslatfr = status->pmslatfr, .pmsdsfr = status->pmsdsfr,
		.pmblimitr = status->pmblimitr, .brbcr = status->brbcr, .brbfcr = status->brbfcr,
	};

	ADD_NOTE(recorder, out, PMUX_NOTE_PROGRAMMED, note);
}

static void add_spe(const struct pmux_recorder *recorder, struct pmux_buffer *out)
{
	const struct armpmu_x_spe_config *spe = &recorder->plan->spe;
	const struct pmux_target *target = &recorder->opts->target;
	struct pmux_note_spe note = {
		.flags = spe->flags, .levels = spe->levels, .period = spe->period,
		.types = spe->types, .type_masks = spe->type_masks, .min_latency = spe->min_latency,
		.event_filter = spe->event_filter, .inv_event_filter = spe->inv_event_filter,
		.inv_source_filter = spe->inv_source_filter,
		.branch_types = recorder->plan->spe_branch_types,
		.ring_bytes = recorder->session.spe_ring_bytes,
		.follows_tasks = !target->everything || target->user || target->cgroups.count,
	};

	ADD_NOTE(recorder, out, PMUX_NOTE_SPE, note);
}

struct pmux_perf_time_conv pmux_recorder_spe_clock(const struct pmux_recorder *recorder)
{
	bool physical = recorder->plan->spe.flags & ARMPMU_X_SPE_PHYSICAL_TIME;
	const struct armpmu_x_clock *clock = &recorder->clock;

	return (struct pmux_perf_time_conv){
		.header.type = PMUX_RECORD_TIME_CONV,
		.shift = clock->shift,
		.mult = clock->mult,
		.zero = physical ? clock->zero_physical : clock->zero_virtual,
		.cap_zero = 1,
	};
}

/* perf needs TIME_CONV first, and older perfs read only the first version of AUXTRACE_INFO. */
static void add_trace_info(const struct pmux_recorder *recorder, struct pmux_buffer *out)
{
	struct pmux_perf_time_conv conversion = pmux_recorder_spe_clock(recorder);
	struct pmux_perf_auxtrace_info info = {
		.header.type = PMUX_RECORD_AUXTRACE_INFO, .type = PMUX_PERF_AUXTRACE_SPE,
	};
	u64 type_and_per_cpu[] = { PMUX_SPE_ATTR_TYPE, true };

	pmux_encode(out, &conversion, sizeof(conversion), NULL, 0, NULL);
	pmux_encode(out, &info, sizeof(info), type_and_per_cpu, sizeof(type_and_per_cpu), NULL);
}

/* The readings after the time @from, and the last one before. */
static void add_clocks(const struct pmux_recorder *recorder, struct pmux_buffer *out, u64 from)
{
	const struct pmux_clocks *clocks = &recorder->clocks;
	size_t first = clocks->count - 1;

	while (first && clocks->readings[first].time[PMUX_CLOCK_RECORDED] > from)
		first--;
	for (; first < clocks->count; first++)
		ADD_NOTE(recorder, out, PMUX_NOTE_CLOCK, clocks->readings[first]);
}

void pmux_recorder_note_clocks(struct pmux_recorder *recorder)
{
	u64 latest = recorder->clocks.readings[recorder->clocks.count - 1].time[PMUX_CLOCK_RECORDED];
	struct pmux_buffer out = {};

	if (latest == recorder->clocks_written || !recorder->sideband.rings)
		return;
	add_clocks(recorder, &out, recorder->clocks_written);
	recorder->clocks_written = latest;
	pmux_sideband_add(&recorder->sideband, &out);
	free(out.data);
}

int pmux_recorder_write_header(struct pmux_recorder *recorder, struct pmux_writer *writer, u64 from)
{
	struct pmux_note_part part = { from };
	struct pmux_buffer out = {};

	add_machine(recorder, &out);
	add_clocks(recorder, &out, from);
	if (from > recorder->began_at)
		ADD_NOTE(recorder, &out, PMUX_NOTE_PART, part);
	for (size_t i = 0; i < recorder->machine->nr_cpus; i++)
		add_cpu(recorder, &out, &recorder->machine->cpus[i]);
	for (size_t i = 0; i < recorder->session.nr_cpus; i++)
		add_programmed(recorder, &out, &recorder->status[i]);
	if (recorder->plan->session.windows)
		pmux_window_plan_add_notes(&recorder->plan->windows, &out,
					   pmux_writer_note_id(&recorder->writer));
	if (recorder->plan->spe_name) {
		add_spe(recorder, &out);
		add_trace_info(recorder, &out);
	}
	return write_and_free(writer, &out);
}

/* The module writes a LOST record before the next sample, so the last loss may have none. */
static void add_last_loss(const struct pmux_recorder *recorder, struct pmux_buffer *out, size_t row)
{
	const struct armpmu_x_status *status = &recorder->status[row];
	struct pmux_sample_id id = {
		.pid = -1, .tid = -1, .time = recorder->counts.time, .cpu = status->cpu,
		.id = PMUX_ID_PMU(0) + status->cpu,
	};
	struct pmux_perf_lost lost = { .header.type = PERF_RECORD_LOST, .id = id.id };

	if (!status->lost_samples || !recorder->drain.stopping)
		return;
	lost.lost = status->lost_samples - recorder->drain.cpus[row].lost_reported;
	if (lost.lost)
		pmux_encode(out, &lost, sizeof(lost), NULL, 0, &id);
}

static u32 wanted_units(const struct pmux_record_plan *plan)
{
	return (plan->nr_user_events ? ARMPMU_X_UNIT_PMU : 0) |
	       (plan->spe_name ? ARMPMU_X_UNIT_SPE : 0) |
	       (plan->session.branch_types ? ARMPMU_X_UNIT_BRBE : 0);
}

/* What kept a CPU from sampling all that was asked. The module marks an incomplete CPU itself. */
static void note_shortfalls(const struct pmux_recorder *recorder, size_t row,
			    struct pmux_note_cpu_totals *note)
{
	const struct pmux_record_plan *plan = recorder->plan;
	u32 units = note->units;

	if (note->flags & ARMPMU_X_STATUS_INCOMPLETE)
		return;
	for (size_t i = 0; i < plan->nr_user_events; i++) {
		const struct armpmu_x_count *count = pmux_counts_at(&recorder->counts, row, i);

		if (count->flags & ARMPMU_X_COUNT_UNSUPPORTED)
			units &= ~ARMPMU_X_UNIT_PMU;
		else
			note->time_unsampled = MAX(note->time_unsampled,
						   count->time_enabled - count->time_running);
		if ((count->flags & ARMPMU_X_COUNT_DISTURBED) && !note->disturbed_counters++)
			snprintf(note->disturbed_event, sizeof(note->disturbed_event), "%s",
				 plan->names[i]);
	}
	if (note->time_enabled)
		note->missing_units = wanted_units(plan) & ~units;
}

/* Make the run's totals those of one file. */
static void take_off(struct pmux_note_cpu_totals *note, const struct pmux_note_cpu_totals *before)
{
	note->time_enabled -= before->time_enabled;
	note->time_unsampled -= MIN(before->time_unsampled, note->time_unsampled);
	note->samples -= before->samples;
	note->lost_samples -= before->lost_samples;
	note->throttles -= before->throttles;
	note->lost_branch_stacks -= before->lost_branch_stacks;
	note->spe_bytes -= before->spe_bytes;
	note->spe_gaps -= before->spe_gaps;
	note->spe_gap_time -= before->spe_gap_time;
	note->spe_collisions -= before->spe_collisions;
	note->spe_partial_chunks -= before->spe_partial_chunks;
	for (unsigned int i = 0; i < PMUX_SPE_COUNTERS; i++) {
		note->spe_counters[i].count -= before->spe_counters[i].count;
		note->spe_counters[i].time_enabled -= before->spe_counters[i].time_enabled;
		note->spe_counters[i].time_running -= before->spe_counters[i].time_running;
	}
}

/* A snapshot covers another time. Its own records tell its losses, but not what SPE passed over. */
static void leave_to_records(struct pmux_note_cpu_totals *note)
{
	note->samples = 0;
	note->lost_samples = 0;
	note->throttles = 0;
	note->spe_gaps = 0;
	note->spe_gap_time = 0;
	note->spe_collisions = 0;
	note->spe_partial_chunks = 0;
	memset(note->spe_counters, 0, sizeof(note->spe_counters));
}

static void add_cpu_totals(struct pmux_recorder *recorder, struct pmux_buffer *out, size_t row)
{
	const struct armpmu_x_status *status = &recorder->status[row];
	size_t first = recorder->plan->nr_user_events;
	struct pmux_note_cpu_totals note = {
		.cpu = status->cpu, .flags = status->flags, .units = status->units,
		.branch_records = status->branch_records, .time_enabled = status->time_enabled,
		.samples = status->samples, .lost_samples = status->lost_samples,
		.throttles = status->throttles, .lost_branch_stacks = status->lost_branch_stacks,
		.spe_bytes = status->spe_bytes, .spe_gaps = status->spe_gaps,
		.spe_gap_time = status->spe_gap_time, .spe_collisions = status->spe_collisions,
		.spe_fault = status->spe_fault,
		.spe_partial_chunks = recorder->drain.nr_cpus ?
				      recorder->drain.cpus[row].partial_chunks : 0,
	};
	struct pmux_note_cpu_totals before = recorder->totals[row];

	/* On a CPU without SPE, the SAMPLE_* events count nothing, or another session's samples. */
	for (size_t i = first; i < recorder->counts.nr_events &&
	     (note.units & ARMPMU_X_UNIT_SPE); i++) {
		const struct armpmu_x_count *count = pmux_counts_at(&recorder->counts, row, i);

		note.spe_counters[i - first] = (struct pmux_note_count){
			count->count, count->time_enabled, count->time_running, count->flags, 0,
		};
	}
	note_shortfalls(recorder, row, &note);
	pmux_losses_add_cpu_totals(&recorder->losses, &note);
	recorder->totals[row] = note;
	take_off(&note, &before);
	if (recorder->opts->overwrite)
		leave_to_records(&note);
	ADD_NOTE(recorder, out, PMUX_NOTE_CPU_TOTALS, note);
}

/* A CPU that came online during the run may be another core, with other data sources. */
static void add_late_cpus(const struct pmux_recorder *recorder, struct pmux_buffer *out)
{
	struct pmux_machine now;

	if (recorder->machine->nr_cpus == pmux_cpus_count(&recorder->plan->present) ||
	    pmux_machine_probe(&now))
		return;
	for (size_t i = 0; i < now.nr_cpus; i++)
		if (!pmux_machine_cpu(recorder->machine, now.cpus[i].cpu))
			add_cpu(recorder, out, &now.cpus[i]);
	pmux_machine_free(&now);
}

static int write_cpu_totals(struct pmux_recorder *recorder, struct pmux_writer *writer)
{
	struct pmux_buffer out = {};

	add_late_cpus(recorder, &out);
	for (size_t row = 0; row < recorder->session.nr_cpus; row++) {
		add_last_loss(recorder, &out, row);
		add_cpu_totals(recorder, &out, row);
	}
	return write_and_free(writer, &out);
}

static int attach_symbols(struct pmux_recorder *recorder, struct pmux_writer *writer)
{
	int ret = pmux_embed_emit(recorder->sideband.embed, pmux_writer_attach, writer) ?:
		  pmux_keep_write_ids(recorder->keep, writer) ?:
		  pmux_jit_files_attach(recorder->sideband.jits, &recorder->clocks, writer);

	if (ret || !recorder->kernel_text)
		return ret;
	return pmux_kernel_attach_symbols(&recorder->session, writer, recorder->kernel_text);
}

static int write_end(struct pmux_recorder *recorder, struct pmux_writer *writer, u64 from)
{
	u64 lost_before = recorder->end.lost_sideband_records;
	struct pmux_buffer out = {};
	struct pmux_note_end end = {
		.start_time = recorder->began_at,
		.end_time = recorder->counts.time,
		.wakeups = recorder->drain.wakeups,
		.lost_sideband_records = recorder->sideband.lost,
		.missed_threads = recorder->counts.missed_threads,
		.dropped_threads = recorder->counts.dropped_threads,
		.unreadable_processes = recorder->sideband.unreadable,
	};

	recorder->end = end;
	pmux_losses_add_end(&recorder->losses, &end);
	end.start_time = from;
	end.lost_sideband_records -= lost_before;
	ADD_NOTE(recorder, &out, PMUX_NOTE_END, end);
	return write_and_free(writer, &out);
}

int pmux_recorder_write_closing(struct pmux_recorder *recorder, struct pmux_writer *writer, u64 from)
{
	recorder->losses = (struct pmux_losses){};
	return write_cpu_totals(recorder, writer) ?: attach_symbols(recorder, writer) ?:
	       write_end(recorder, writer, from);
}
