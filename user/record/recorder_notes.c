// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "device/machine.h"
#include "record/recorder_notes.h"
#include "util/file.h"

#define ADD_NOTE(recorder, out, type, note) \
	pmux_encode_update(out, type, pmux_writer_note_id(&(recorder)->writer), &(note),	\
			   sizeof(note))

static int write_and_free(struct pmux_recorder *recorder, struct pmux_buffer *records)
{
	int ret = pmux_writer_flush(&recorder->writer, records);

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
	struct pmux_note_spe note = {
		.flags = spe->flags, .levels = spe->levels, .period = spe->period,
		.types = spe->types, .type_masks = spe->type_masks, .min_latency = spe->min_latency,
		.event_filter = spe->event_filter, .inv_event_filter = spe->inv_event_filter,
		.inv_source_filter = spe->inv_source_filter,
		.branch_types = recorder->plan->spe_branch_types,
		.ring_bytes = recorder->session.spe_ring_bytes,
	};

	ADD_NOTE(recorder, out, PMUX_NOTE_SPE, note);
}

/* perf needs TIME_CONV first, and older perfs read only the first version of AUXTRACE_INFO. */
static void add_trace_info(const struct pmux_recorder *recorder, struct pmux_buffer *out)
{
	bool physical = recorder->plan->spe.flags & ARMPMU_X_SPE_PHYSICAL_TIME;
	const struct armpmu_x_clock *clock = &recorder->clock;
	struct pmux_perf_time_conv conversion = {
		.header.type = PMUX_RECORD_TIME_CONV,
		.shift = clock->shift,
		.mult = clock->mult,
		.zero = physical ? clock->zero_physical : clock->zero_virtual,
		.cap_zero = 1,
	};
	struct pmux_perf_auxtrace_info info = {
		.header.type = PMUX_RECORD_AUXTRACE_INFO, .type = PMUX_PERF_AUXTRACE_SPE,
	};
	u64 type_and_per_cpu[] = { PMUX_SPE_ATTR_TYPE, true };

	pmux_encode(out, &conversion, sizeof(conversion), NULL, 0, NULL);
	pmux_encode(out, &info, sizeof(info), type_and_per_cpu, sizeof(type_and_per_cpu), NULL);
}

int pmux_recorder_write_header(struct pmux_recorder *recorder)
{
	struct pmux_buffer out = {};

	add_machine(recorder, &out);
	for (size_t i = 0; i < recorder->machine->nr_cpus; i++)
		add_cpu(recorder, &out, &recorder->machine->cpus[i]);
	for (size_t i = 0; i < recorder->session.nr_cpus; i++)
		add_programmed(recorder, &out, &recorder->status[i]);
	if (recorder->plan->spe_name) {
		add_spe(recorder, &out);
		add_trace_info(recorder, &out);
	}
	return write_and_free(recorder, &out);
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

	if (!status->lost_samples)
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
		.spe_partial_chunks = recorder->drain.cpus ?
				      recorder->drain.cpus[row].partial_chunks : 0,
	};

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

int pmux_recorder_write_cpu_totals(struct pmux_recorder *recorder)
{
	struct pmux_buffer out = {};

	add_late_cpus(recorder, &out);
	for (size_t row = 0; row < recorder->session.nr_cpus; row++) {
		add_last_loss(recorder, &out, row);
		add_cpu_totals(recorder, &out, row);
	}
	return write_and_free(recorder, &out);
}

int pmux_recorder_write_end(struct pmux_recorder *recorder)
{
	struct pmux_note_end *end = &recorder->end;
	struct pmux_buffer out = {};

	end->end_time = recorder->counts.time;
	end->wakeups = recorder->drain.wakeups;
	end->lost_sideband_records = recorder->sideband.lost;
	end->missed_threads = recorder->counts.missed_threads;
	end->dropped_threads = recorder->counts.dropped_threads;
	end->unreadable_processes = recorder->sideband.unreadable;
	pmux_losses_add_end(&recorder->losses, end);
	ADD_NOTE(recorder, &out, PMUX_NOTE_END, *end);
	return write_and_free(recorder, &out);
}
