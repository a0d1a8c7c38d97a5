// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "device/explain.h"
#include "device/explain_unit.h"
#include "events/names.h"
#include "record/plan_attrs.h"
#include "record/recorder_messages.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"

#define BYTES_PER_MB	1e6

#define for_each_status(status, recorder)					\
	for (const struct armpmu_x_status *status = (recorder)->status;		\
	     (status) < (recorder)->status + (recorder)->session.nr_cpus; (status)++)

static u32 unavailable_reason(const struct pmux_cpu_info *cpu, u32 unit)
{
	if (unit == ARMPMU_X_UNIT_SPE)
		return pmux_cpu_has_spe(cpu) ? 0 : cpu->spe_unavailable;
	return unit == ARMPMU_X_UNIT_PMU ? cpu->pmu_unavailable : cpu->brbe_unavailable;
}

static void warn_cpus_left_out(const struct pmux_recorder *recorder, u32 unit, const char *what)
{
	struct pmux_cpus with = {}, without = {};
	const struct pmux_cpu_info *example = NULL;
	char *with_list, *without_list;

	for_each_status(status, recorder) {
		const struct pmux_cpu_info *cpu = pmux_machine_cpu(recorder->machine, status->cpu);

		if (!cpu)
			continue;
		pmux_cpus_add(unavailable_reason(cpu, unit) ? &without : &with, cpu->cpu);
		if (unavailable_reason(cpu, unit))
			example = example ?: cpu;
	}
	if (!example)
		return;
	with_list = pmux_cpus_format(&with);
	without_list = pmux_cpus_format(&without);
	pmux_warn("%s come only from CPU %s, and none from CPU %s: %s", what, with_list,
		  without_list,
		  pmux_explain_unit(unit, unavailable_reason(example, unit),
				    (int)example->cpu).message);
	free(with_list);
	free(without_list);
}

static void warn_spe_for_brbe(const struct pmux_recorder *recorder)
{
	const struct pmux_record_plan *plan = recorder->plan;
	const struct pmux_cpu_info *cpu = pmux_machine_first(recorder->machine, plan->session.cpus);
	struct pmux_explanation why;

	/* On mixed cores, name the reason that the user can act on. */
	for_each_status(status, recorder) {
		const struct pmux_cpu_info *other = pmux_machine_cpu(recorder->machine, status->cpu);

		if (other && other->brbe_unavailable == ARMPMU_X_REASON_MAY_TRAP)
			cpu = other;
	}
	why = pmux_explain_unit(ARMPMU_X_UNIT_BRBE, cpu->brbe_unavailable, (int)cpu->cpu);
	if (cpu->brbe_unavailable != ARMPMU_X_REASON_MAY_TRAP)
		*why.hint = '\0';
	pmux_warn("taking SPE's branch records, with a period of %u operations, in place of branch stacks%s\n"
		  "BRBE is not usable: %s%s%s", plan->spe.period,
		  recorder->opts->nr_event_strings ? " and the events of -e" : "",
		  why.message, *why.hint ? "\n" : "", why.hint);
}

static void note_shrunk_ring(const char *of, u32 planned, u32 granted)
{
	if (granted < planned)
		pmux_note("each CPU's ring of %s holds %uK, not %uK, to fit the limit on locked memory",
			  of, granted >> 10, planned >> 10);
}

/* The kernel caps the overflows of the counters that it lends. */
static void note_kernel_cap(const struct pmux_recorder *recorder)
{
	const struct pmux_record_plan *plan = recorder->plan;
	char *text = pmux_file_read("/proc/sys/kernel/perf_event_max_sample_rate", NULL);
	u64 cap = text ? strtoull(text, NULL, 10) : UINT64_MAX, wanted = 0;

	free(text);
	for (size_t i = 0; i < plan->nr_user_events; i++)
		if (plan->events[i].flags & ARMPMU_X_EVENT_FREQUENCY)
			wanted = MAX(wanted, plan->events[i].period);
	if (wanted > cap && recorder->machine->pmu_mode == ARMPMU_X_PMU_LEASED)
		pmux_note("kernel.perf_event_max_sample_rate allows %" PRIu64 " samples a second, so there will be fewer, with longer periods",
			  cap);
}

void pmux_recorder_print_start(const struct pmux_recorder *recorder)
{
	const struct pmux_record_opts *opts = recorder->opts;
	const struct pmux_record_plan *plan = recorder->plan;
	char *what = pmux_record_plan_describe(plan);
	char *doing = pmux_format("%s %s", opts->dry_run ? "would sample" : "sampling", what);

	if (plan->spe_branch_types)
		warn_spe_for_brbe(recorder);
	if (plan->spe_name)
		warn_cpus_left_out(recorder, ARMPMU_X_UNIT_SPE, "SPE records");
	if (plan->nr_user_events)
		warn_cpus_left_out(recorder, ARMPMU_X_UNIT_PMU, "samples");
	if (plan->session.branch_types)
		warn_cpus_left_out(recorder, ARMPMU_X_UNIT_BRBE, "branch stacks");
	if (!opts->quiet) {
		note_shrunk_ring("samples", plan->session.ring_bytes, recorder->session.ring_bytes);
		note_shrunk_ring("SPE records", plan->spe.ring_bytes,
				 recorder->session.spe_ring_bytes);
		pmux_target_announce(&opts->target, doing, plan->levels, NULL);
		note_kernel_cap(recorder);
		if (opts->compression_level && recorder->session.spe_ring_bytes)
			pmux_note("-z leaves SPE's records as they are, because perf could not read them compressed");
		if (opts->overwrite && !opts->live && !opts->dry_run)
			pmux_note("keeping only the latest; 'kill -USR2 %d' saves it, and the last %" PRIu64 " snapshots are kept",
				  getpid(), opts->most_files);
	}
	free(doing);
	free(what);
}

/* The closing line has figures for three causes, and must not pass for the whole account. */
static bool has_other_losses(const struct pmux_losses *losses)
{
	for (enum pmux_loss loss = 0; loss < PMUX_NR_LOSSES; loss++)
		if (loss != PMUX_LOSS_SAMPLES && loss != PMUX_LOSS_THROTTLES &&
		    loss != PMUX_LOSS_SPE_GAPS && pmux_loss_matters(losses, loss))
			return true;
	return false;
}

static void print_totals(const struct pmux_recorder *recorder)
{
	const char *path = recorder->opts->path;
	const u64 *count = recorder->losses.count;
	u64 taken = recorder->losses.samples + recorder->sideband.samples;
	char *samples = pmux_format("%" PRIu64 " sample%s, ", taken, taken == 1 ? "" : "s");
	char *losses = pmux_format(", %" PRIu64 " lost, %" PRIu64 " throttled",
				   count[PMUX_LOSS_SAMPLES], count[PMUX_LOSS_THROTTLES]);
	char *spe = pmux_format("%.2f MB of SPE records, %" PRIu64 " gaps, ",
				(double)recorder->drain.spe_bytes / BYTES_PER_MB,
				count[PMUX_LOSS_SPE_GAPS]);
	bool pmu = recorder->plan->nr_user_events || recorder->sideband.samples;

	if (pmux_record_plan_discards(recorder->plan) && !pmu)
		pmux_note("SPE ran in discard mode for %.3f s, and wrote no records",
			  (double)(recorder->end.end_time - recorder->end.start_time) /
			  NSEC_PER_SEC);
	else
		pmux_note("%s %s: %s%s%" PRIu64 " wake-ups%s%s", recorder->parts.count ? "in" : "wrote",
			  recorder->parts.count ? "the whole run" :
			  strcmp(path, "-") ? path : "standard output",
			  recorder->session.spe_ring_bytes ? spe : "", pmu ? samples : "",
			  recorder->end.wakeups, pmu ? losses : "",
			  has_other_losses(&recorder->losses) ?
			  "; the warnings name other losses" : "");
	free(spe);
	free(losses);
	free(samples);
}

static void print_compression(struct pmux_recorder *recorder)
{
	double size = (double)pmux_writer_size(&recorder->writer);
	double plain = size + (double)recorder->writer.saved;

	pmux_note("compressed %.2f MB to %.2f MB, a ratio of %.1f", plain / BYTES_PER_MB,
		  size / BYTES_PER_MB, plain / size);
}

static void warn_blocked_events(const struct pmux_recorder *recorder)
{
	const struct pmux_record_plan *plan = recorder->plan;
	const struct pmux_cpu_info *cpu = pmux_machine_first(recorder->machine, plan->session.cpus);

	for (size_t i = 0; i < plan->nr_user_events; i++) {
		struct pmux_event event = { .code = plan->events[i].number };
		u64 count = 0, running = 0;

		for (size_t row = 0; row < recorder->counts.nr_rows; row++) {
			count += pmux_counts_at(&recorder->counts, row, i)->count;
			running += pmux_counts_at(&recorder->counts, row, i)->time_running;
		}
		if (running && !count &&
		    pmux_event_support(&event, plan->core, cpu->pmceid) == PMUX_HIDDEN)
			pmux_warn("%s: " PMUX_HIDDEN_IN_VAIN, plan->names[i]);
	}
}

void pmux_recorder_print_outcome(struct pmux_recorder *recorder)
{
	const struct pmux_losses *losses = &recorder->losses;

	recorder->has_samples = losses->samples || recorder->sideband.samples ||
				recorder->drain.spe_bytes;
	warn_blocked_events(recorder);
	if (losses->polled)
		pmux_warn("the firmware gives SPE no interrupt, so a timer drained it; the dead time was at most %.3f s",
			  (double)losses->count[PMUX_LOSS_SPE_DEAD_TIME] / NSEC_PER_SEC);
	if (recorder->opts->quiet || recorder->opts->live)
		return;
	if (recorder->opts->compression_level && !recorder->parts.count)
		print_compression(recorder);
	print_totals(recorder);
}
