// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "armpmu_x.h"
#include "perfdata/losses.h"
#include "util/alloc.h"
#include "util/message.h"

#define LARGER_RING		"use a larger ring (-m), a longer period or a faster disk"
/* Of the operations that SPE chose. Fewer collisions move no row by more than this. */
#define HARMLESS_COLLISION_PERCENT 1
/* Likewise, of the time that the target ran. */
#define HARMLESS_UNSAMPLED_PERCENT 1

static double collision_percent(const struct pmux_losses *losses)
{
	double collided = losses->spe_counts[PMUX_SAMPLE_COLLISION].scaled;

	return 100 * collided / fmax(collided + losses->spe_counts[PMUX_SAMPLE_FEED].scaled, 1);
}

static char *describe_dead_time(const struct pmux_losses *losses, u64 ns)
{
	return pmux_format("%s%.3f ms with SPE paused, summed over CPUs",
			   losses->polled ? "at most " : "", (double)ns / NSEC_PER_MSEC);
}

static char *describe_faults(const struct pmux_losses *losses, u64 count)
{
	return pmux_format("%" PRIu64 " (a buffer fault ended SPE on CPU %u (PMBSR_EL1 is %#" PRIx64 ")%s; earlier records are kept)",
			   count, losses->first_faulted.cpu, losses->first_faulted.spe_fault,
			   count > 1 ? " and on others" : "");
}

static char *describe_collisions(const struct pmux_losses *losses, u64 count)
{
	return pmux_format("%" PRIu64 " (%.2f%% of the samples were dropped while another was in flight; raise the period)",
			   count, collision_percent(losses));
}

static char *describe_collided_chunks(const struct pmux_losses *losses, u64 count)
{
	return pmux_format("in %" PRIu64 " chunks (samples were dropped; raise the period)", count);
}

static char *describe_samples(const struct pmux_losses *losses, u64 count)
{
	if (!losses->samples)
		return pmux_format("%" PRIu64 " (a ring was full; " LARGER_RING ")", count);
	return pmux_format("%" PRIu64 " of %" PRIu64 " samples were lost, because a ring was full; " LARGER_RING,
			   count, count + losses->samples);
}

static double unsampled_percent(const struct pmux_losses *losses)
{
	double unsampled = (double)losses->count[PMUX_LOSS_UNSAMPLED_TIME];

	return 100 * unsampled / fmax((double)losses->time_enabled, unsampled);
}

static char *describe_unsampled(const struct pmux_losses *losses, u64 ns)
{
	return pmux_format("%.3f ms (for %.2f%% of the time, perf or a guest had the counters; --exclusive keeps them)",
			   (double)ns / NSEC_PER_MSEC, unsampled_percent(losses));
}

static char *describe_disturbed(const struct pmux_losses *losses, u64 count)
{
	const struct pmux_note_cpu_totals *first = &losses->first_disturbed;

	return pmux_format("%" PRIu64 " (something else stopped or reprogrammed the counter of '%.*s' on CPU %u%s, so samples may be missing or wrong)",
			   count, (int)sizeof(first->disturbed_event), first->disturbed_event,
			   first->cpu,
			   count > 1 ? " and others" : "");
}

static char *describe_incomplete(const struct pmux_losses *losses, u64 count)
{
	char *cpus = pmux_cpus_format(&losses->incomplete_cpus);
	char *text = pmux_format("%" PRIu64 " (CPU %s lacked the hardware, or came online while it was taken, so samples are missing; -c chooses other CPUs)",
				 count, cpus);

	free(cpus);
	return text;
}

static char *describe_threads(const struct pmux_losses *losses, u64 count)
{
	return pmux_format("%" PRIu64 " (%" PRIu64 " could not be followed, and %" PRIu64 " only until an exec gave them more rights; -a has neither limit)",
			   count, count - losses->dropped_threads, losses->dropped_threads);
}

const struct pmux_loss_cause pmux_loss_causes[PMUX_NR_LOSSES] = {
	[PMUX_LOSS_SPE_GAPS] = {
		"gaps", "Gaps", .meaning = "SPE stood still for lack of room; " LARGER_RING,
	},
	[PMUX_LOSS_SPE_DEAD_TIME] = {
		"dead_time", "Dead time", .describe = describe_dead_time, .optional = true,
	},
	[PMUX_LOSS_SPE_FAULTS] = {
		"buffer_faults", "Buffer faults", .describe = describe_faults,
	},
	[PMUX_LOSS_SPE_COLLISIONS] = {
		"collisions", "Collisions", .describe = describe_collisions, .optional = true,
	},
	[PMUX_LOSS_SPE_COLLIDED_CHUNKS] = {
		"chunks_with_collisions", "Collisions", .describe = describe_collided_chunks,
	},
	[PMUX_LOSS_SPE_PARTIAL_CHUNKS] = {
		"partial_chunks", "Partial chunks", .meaning = "the hardware lost data at their ends",
	},
	[PMUX_LOSS_SPE_DAMAGED_RECORDS] = {
		"damaged_records", "Damaged records", .meaning = "stretches of SPE data that were skipped",
	},
	[PMUX_LOSS_SPE_CUT_RECORDS] = {
		"cut_records", "Cut records", .meaning = "a buffer ends inside a record",
	},
	[PMUX_LOSS_SPE_UNATTRIBUTED_RECORDS] = {
		"unattributed_records", "Unknown thread", .optional = true,
		.meaning = "records with no context and no switch to go by",
	},
	[PMUX_LOSS_SAMPLES] = {
		"lost_samples", "Lost samples", .describe = describe_samples,
	},
	[PMUX_LOSS_THROTTLES] = {
		"throttles", "Throttled",
		.meaning = "times that sampling was too fast, and was throttled; use a longer period",
	},
	[PMUX_LOSS_UNSAMPLED_TIME] = {
		"unsampled_time", "Unsampled time", .describe = describe_unsampled, .optional = true,
	},
	[PMUX_LOSS_DISTURBED_COUNTERS] = {
		"disturbed_counters", "Disturbed counters", .describe = describe_disturbed,
	},
	[PMUX_LOSS_INCOMPLETE_CPUS] = {
		"incomplete_cpus", "Incomplete CPUs", .describe = describe_incomplete,
	},
	[PMUX_LOSS_BRANCH_STACKS] = {
		"lost_branch_stacks", "Lost branch stacks",
		.meaning = "samples that have none, because perf took BRBE or left it frozen",
	},
	[PMUX_LOSS_SIDEBAND_RECORDS] = {
		"lost_side_records", "Lost side records",
		.meaning = "of mappings, tasks and any of the kernel's own events, so names may be missing or wrong; the recorder fell behind",
	},
	[PMUX_LOSS_UNREADABLE_PROCESSES] = {
		"unreadable_processes", "Unreadable processes",
		.meaning = "their samples have no names; reading their mappings needs sudo or CAP_SYS_PTRACE",
	},
	[PMUX_LOSS_THREADS] = {
		"missed_threads", "Missed threads", .describe = describe_threads,
	},
	[PMUX_LOSS_UNREAD_BYTES] = {
		"unread_bytes", "Unread bytes", .meaning = "they follow the last whole record",
	},
	[PMUX_LOSS_MALFORMED_RECORDS] = {
		"malformed_records", "Malformed records",
		.meaning = "too short for their fields, or of no known event",
	},
	[PMUX_LOSS_USER_STACKS] = {
		"unused_user_stacks", "Unused stacks",
		.meaning = "pmux unwinds only 64-bit Arm and x86 programs, so callers are missing",
	},
	[PMUX_LOSS_OTHER_TRACE_BYTES] = {
		"other_trace_bytes", "Not reported", .meaning = "bytes of a trace that is not SPE",
	},
};

u64 pmux_spe_count_rounded(const struct pmux_spe_count *count)
{
	/* The greatest double below 2^63. */
	return (u64)fmin(round(count->scaled), 0x1.fffffffffffffp62);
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

static void add_spe(struct pmux_losses *losses, const struct pmux_note_cpu_totals *totals)
{
	u64 *count = losses->count;

	count[PMUX_LOSS_SPE_GAPS] += totals->spe_gaps;
	count[PMUX_LOSS_SPE_DEAD_TIME] += totals->spe_gap_time;
	count[PMUX_LOSS_SPE_COLLIDED_CHUNKS] += totals->spe_collisions;
	count[PMUX_LOSS_SPE_PARTIAL_CHUNKS] += totals->spe_partial_chunks;
	if (totals->spe_fault && !count[PMUX_LOSS_SPE_FAULTS]++)
		losses->first_faulted = *totals;
	losses->polled |= totals->flags & ARMPMU_X_STATUS_SPE_POLLED;
	for (unsigned int i = 0; i < PMUX_SPE_COUNTERS; i++)
		add_spe_count(&losses->spe_counts[i], &totals->spe_counters[i]);
	count[PMUX_LOSS_SPE_COLLISIONS] =
		pmux_spe_count_rounded(&losses->spe_counts[PMUX_SAMPLE_COLLISION]);
}

void pmux_losses_add_cpu_totals(struct pmux_losses *losses,
				const struct pmux_note_cpu_totals *totals)
{
	u64 *count = losses->count;

	add_spe(losses, totals);
	losses->samples += totals->samples;
	losses->time_enabled += totals->time_enabled;
	count[PMUX_LOSS_UNSAMPLED_TIME] += totals->time_unsampled;
	count[PMUX_LOSS_SAMPLES] += totals->lost_samples;
	count[PMUX_LOSS_THROTTLES] += totals->throttles;
	count[PMUX_LOSS_BRANCH_STACKS] += totals->lost_branch_stacks;
	if (!count[PMUX_LOSS_DISTURBED_COUNTERS] && totals->disturbed_counters)
		losses->first_disturbed = *totals;
	count[PMUX_LOSS_DISTURBED_COUNTERS] += totals->disturbed_counters;
	if (!(totals->flags & ARMPMU_X_STATUS_INCOMPLETE) && !totals->missing_units)
		return;
	count[PMUX_LOSS_INCOMPLETE_CPUS]++;
	if (totals->cpu < PMUX_MAX_CPUS)
		pmux_cpus_add(&losses->incomplete_cpus, totals->cpu);
}

void pmux_losses_add_end(struct pmux_losses *losses, const struct pmux_note_end *end)
{
	losses->count[PMUX_LOSS_SIDEBAND_RECORDS] = end->lost_sideband_records;
	losses->count[PMUX_LOSS_UNREADABLE_PROCESSES] = end->unreadable_processes;
	losses->count[PMUX_LOSS_THREADS] = end->missed_threads + end->dropped_threads;
	losses->dropped_threads = end->dropped_threads;
}

bool pmux_loss_matters(const struct pmux_losses *losses, enum pmux_loss loss)
{
	if (!losses->count[loss])
		return false;
	if (loss == PMUX_LOSS_SPE_COLLISIONS)
		return collision_percent(losses) > HARMLESS_COLLISION_PERCENT;
	if (loss == PMUX_LOSS_UNSAMPLED_TIME)
		return unsampled_percent(losses) > HARMLESS_UNSAMPLED_PERCENT;
	/* A chunk's flag says only that there were some. A count of them says more. */
	return loss != PMUX_LOSS_SPE_COLLIDED_CHUNKS || !losses->count[PMUX_LOSS_SPE_COLLISIONS];
}

char *pmux_loss_describe(const struct pmux_losses *losses, enum pmux_loss loss)
{
	const struct pmux_loss_cause *cause = &pmux_loss_causes[loss];

	if (cause->describe)
		return cause->describe(losses, losses->count[loss]);
	return pmux_format("%" PRIu64 " (%s)", losses->count[loss], cause->meaning);
}

void pmux_losses_warn(const struct pmux_losses *losses)
{
	for (enum pmux_loss loss = 0; loss < PMUX_NR_LOSSES; loss++) {
		char *text;

		if (!pmux_loss_matters(losses, loss))
			continue;
		text = pmux_loss_describe(losses, loss);
		pmux_warn("%s: %s", pmux_loss_causes[loss].name, text);
		free(text);
	}
}
