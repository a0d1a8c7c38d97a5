// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder tells its user, before and after. -q silences all but the warnings. */
#include <stdlib.h>

#include "collect/recorder.h"
#include "diagnose/diagnose.h"
#include "util/alloc.h"
#include "util/message.h"

#define BYTES_PER_MB	1e6
#define LARGER_RING	"Use a larger ring (-m), a longer period, or a faster disk."

#define for_each_status(status, recorder)					\
	for (const struct armpmu_x_status *status = (recorder)->status;		\
	     (status) < (recorder)->status + (recorder)->session.nr_cpus; (status)++)

static u32 block_of(const struct pmux_cpu_info *cpu, u32 unit)
{
	if (unit == ARMPMU_X_UNIT_SPE)
		return pmux_cpu_has_spe(cpu) ? 0 : cpu->spe_block;
	return unit == ARMPMU_X_UNIT_PMU ? cpu->pmu_block : cpu->brbe_block;
}

static void tell_cpus_left_out(const struct pmux_recorder *recorder, u32 unit, const char *what)
{
	struct pmux_cpus with = {}, without = {};
	const struct pmux_cpu_info *example = NULL;
	char *with_list, *without_list;

	for_each_status(status, recorder) {
		const struct pmux_cpu_info *cpu = pmux_machine_cpu(recorder->machine, status->cpu);

		if (!cpu)
			continue;
		pmux_cpus_add(block_of(cpu, unit) ? &without : &with, cpu->cpu);
		if (block_of(cpu, unit))
			example = example ?: cpu;
	}
	if (!example)
		return;
	with_list = pmux_cpus_format(&with);
	without_list = pmux_cpus_format(&without);
	pmux_warn("%s come only from CPU %s, and none from CPU %s: %s", what, with_list, without_list,
		  pmux_diagnose_block(unit, block_of(example, unit), (int)example->cpu).cause);
	free(with_list);
	free(without_list);
}

static void tell_stand_in(const struct pmux_recorder *recorder)
{
	const struct pmux_plan *plan = recorder->plan;
	const struct pmux_cpu_info *cpu = pmux_machine_first(recorder->machine, plan->session.cpus);

	pmux_warn("taking SPE's branch records, with a period of %u operations, in place of branch stacks%s\n"
		  "BRBE is not usable: %s", plan->spe.period,
		  recorder->request->nr_event_strings ? " and the events of -e" : "",
		  pmux_diagnose_block(ARMPMU_X_UNIT_BRBE, cpu->brbe_block, (int)cpu->cpu).cause);
}

void pmux_recorder_tell_start(const struct pmux_recorder *recorder)
{
	const struct pmux_request *request = recorder->request;
	const struct pmux_plan *plan = recorder->plan;
	char *what = pmux_plan_describe(plan);
	char *doing = pmux_format("%s %s", request->dry_run ? "would sample" : "sampling", what);

	if (plan->spe_branch_types)
		tell_stand_in(recorder);
	if (plan->spe_name)
		tell_cpus_left_out(recorder, ARMPMU_X_UNIT_SPE, "SPE records");
	if (plan->nr_user_events)
		tell_cpus_left_out(recorder, ARMPMU_X_UNIT_PMU, "samples");
	if (plan->session.branch_types)
		tell_cpus_left_out(recorder, ARMPMU_X_UNIT_BRBE, "branch stacks");
	if (!request->quiet)
		pmux_target_announce(&request->target, doing, plan->levels, NULL);
	free(doing);
	free(what);
}

static struct armpmu_x_status add_up(const struct pmux_recorder *recorder)
{
	struct armpmu_x_status sum = {};

	for_each_status(status, recorder) {
		sum.flags |= status->flags;
		sum.samples += status->samples;
		sum.lost_samples += status->lost_samples;
		sum.throttles += status->throttles;
		sum.lost_branch_stacks += status->lost_branch_stacks;
		sum.spe_gaps += status->spe_gaps;
		sum.spe_gap_time += status->spe_gap_time;
	}
	return sum;
}

static void warn_of_spe(const struct pmux_recorder *recorder, const struct armpmu_x_status *sum)
{
	double dead_time = (double)sum->spe_gap_time / NSEC_PER_SEC;

	if (sum->flags & ARMPMU_X_STATUS_SPE_POLLED)
		pmux_warn("the firmware gives SPE no interrupt, so a timer drained it; the dead time was at most %.3f s",
			  dead_time);
	else if (sum->spe_gaps)
		pmux_warn("SPE stood still for lack of room: a dead time of %.3f s, over all CPUs\n"
			  LARGER_RING, dead_time);
	for_each_status(status, recorder)
		if (status->spe_fault)
			pmux_warn("a buffer fault ended SPE on CPU %u (PMBSR_EL1 is %#llx); its earlier records are kept",
				  status->cpu, status->spe_fault);
}

static void warn_of_events(const struct pmux_recorder *recorder)
{
	const struct pmux_counts *counts = &recorder->counts;

	for (size_t event = 0; event < recorder->plan->nr_user_events; event++) {
		u32 flags = 0;

		for (size_t row = 0; row < counts->nr_rows; row++)
			flags |= pmux_counts_at(counts, row, event)->flags;
		if (flags & ARMPMU_X_COUNT_DISTURBED)
			pmux_warn("something else took or reprogrammed the counter of '%s', so samples may be missing",
				  recorder->plan->names[event]);
	}
}

static void warn_of_losses(const struct pmux_recorder *recorder, const struct armpmu_x_status *sum)
{
	const struct pmux_note_end *end = &recorder->end;

	if (sum->lost_samples)
		pmux_warn("%llu of %llu samples were lost, because a ring was full\n" LARGER_RING,
			  sum->lost_samples, sum->lost_samples + sum->samples);
	if (sum->throttles)
		pmux_warn("sampling was too fast for this machine, and was throttled; use a longer period");
	if (sum->lost_branch_stacks)
		pmux_warn("%llu samples have no branch stack, because perf took BRBE",
			  sum->lost_branch_stacks);
	if (sum->flags & ARMPMU_X_STATUS_INCOMPLETE)
		pmux_warn("a CPU came online and could not be recorded in full");
	if (end->lost_side_records)
		pmux_warn("%" PRIu64 " records of mappings and tasks were lost, so some names may be missing or wrong",
			  end->lost_side_records);
	if (end->missed_threads)
		pmux_warn("%" PRIu64 " new threads could not be followed; -a has no such limit",
			  end->missed_threads);
	if (end->dropped_threads)
		pmux_warn("%" PRIu64 " threads were followed only until an exec gave them more rights",
			  end->dropped_threads);
}

static void tell_totals(const struct pmux_recorder *recorder, const struct armpmu_x_status *sum)
{
	const char *path = recorder->request->path;
	char *samples = pmux_format("%llu samples, ", sum->samples);
	char *losses = pmux_format(", %llu lost, %llu throttled", sum->lost_samples, sum->throttles);
	char *spe = pmux_format("%.2f MB of SPE records, %llu gaps, ",
				(double)recorder->drain.spe_bytes / BYTES_PER_MB, sum->spe_gaps);
	bool pmu = recorder->plan->nr_user_events;

	if (pmux_plan_discards(recorder->plan) && !pmu)
		pmux_note("SPE ran in discard mode for %.3f s, and wrote no records",
			  (double)(recorder->end.end_time - recorder->end.start_time) / NSEC_PER_SEC);
	else
		pmux_note("wrote %s: %s%s%" PRIu64 " wake-ups%s",
			  strcmp(path, "-") ? path : "standard output",
			  recorder->session.spe_ring_bytes ? spe : "", pmu ? samples : "",
			  recorder->end.wakeups, pmu ? losses : "");
	free(spe);
	free(losses);
	free(samples);
}

void pmux_recorder_tell_outcome(struct pmux_recorder *recorder)
{
	struct armpmu_x_status sum = add_up(recorder);

	recorder->has_samples = sum.samples || recorder->drain.spe_bytes;
	warn_of_events(recorder);
	warn_of_losses(recorder, &sum);
	warn_of_spe(recorder, &sum);
	if (!recorder->request->quiet)
		tell_totals(recorder, &sum);
}
