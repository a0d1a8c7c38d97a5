// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "stat/metrics.h"
#include "util/alloc.h"

#define INST_RETIRED	0x08
#define STALL_FRONTEND	0x23
#define STALL_BACKEND	0x24
#define MISS		{ 5, 10, 20 }

/* An event that is shown as a percentage of another. The first row that can be filled is used. */
static const struct percentage {
	u16 part, whole;
	u8 steps[3];		/* above each, the colour is worse */
	const char *unit;
} percentages[] = {
	{ STALL_FRONTEND, PMUX_CPU_CYCLES, { 10, 30, 50 }, "% frontend cycles idle" },
	{ STALL_BACKEND, PMUX_CPU_CYCLES, { 20, 50, 75 }, "% backend cycles idle" },
	{ 0x22, 0x21, MISS, "% of all branches" },
	{ 0x10, 0x12, MISS, "% of all branches" },
	{ 0x10, 0x21, MISS, "% of all branches" },
	{ 0x10, 0x0c, MISS, "% of all branches" },
	{ 0x03, 0x04, MISS, "% of all L1-dcache accesses" },
	{ 0x43, 0x41, MISS, "% of all L1-dcache stores" },
	{ 0x81bc, 0x8154, MISS, "% of all L1-dcache prefetches" },
	{ 0x01, 0x14, MISS, "% of all L1-icache accesses" },
	{ 0x17, 0x16, MISS, "% of all L2 accesses" },
	{ 0x28, 0x27, MISS, "% of all L2 instruction accesses" },
	{ 0x2a, 0x2b, MISS, "% of all L3 accesses" },
	{ 0x37, 0x36, MISS, "% of all LL-cache accesses" },
	{ 0x05, 0x25, MISS, "% of all dTLB accesses" },
	{ 0x4d, 0x4f, MISS, "% of all dTLB stores" },
	{ 0x02, 0x26, MISS, "% of all iTLB accesses" },
	{ 0x2d, 0x2f, MISS, "% of all L2 TLB accesses" },
	{ 0x2e, 0x30, MISS, "% of all L2 instruction TLB accesses" },
};

/* A row's count, among the others of its scope. */
struct subject {
	const struct pmux_stat_plan *plan;
	const struct pmux_value *values;
	const struct pmux_event *event;
	const char *name;
	const struct pmux_value *value;
};

bool pmux_event_is_clock(const struct pmux_event *event)
{
	return event->kind == PMUX_EVENT_SOFTWARE &&
	       (event->code == PERF_COUNT_SW_TASK_CLOCK || event->code == PERF_COUNT_SW_CPU_CLOCK);
}

/* An undisturbed count of event @code at the same levels, from the same group if any; or NaN. */
static double partner(const struct subject *subject, u32 code)
{
	double found = NAN;

	for (size_t i = 0; i < subject->plan->nr_counters; i++) {
		const struct pmux_event *event = &subject->plan->counters[i].event;

		if (event->kind != PMUX_EVENT_PMU || event->code != code ||
		    event->user != subject->event->user ||
		    event->kernel != subject->event->kernel ||
		    subject->values[i].status > PMUX_SCALED)
			continue;
		if (isnan(found) || event->group == subject->event->group)
			found = (double)subject->values[i].count;
	}
	return found;
}

/* Per nanosecond of task-clock or, without one, of the time that the event was enabled. */
static double rate(const struct subject *subject)
{
	u64 time = subject->value->enabled;

	for (size_t i = 0; i < subject->plan->nr_counters; i++)
		if (pmux_event_is_clock(&subject->plan->counters[i].event) &&
		    subject->values[i].status == PMUX_COUNTED)
			time = subject->values[i].count;
	return (double)subject->value->count / (double)time;
}

static struct pmux_ratio rate_ratio(double per_nanosecond)
{
	static const char * const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double value = per_nanosecond * NSEC_PER_SEC;
	size_t unit = 0;

	for (; value >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	return (struct pmux_ratio){ value, units[unit], PMUX_PLAIN };
}

static enum pmux_colour percentage_colour(const struct percentage *percentage, double percent)
{
	if (percent > percentage->steps[2])
		return PMUX_RED;
	if (percent > percentage->steps[1])
		return PMUX_MAGENTA;
	return percent > percentage->steps[0] ? PMUX_YELLOW : PMUX_PLAIN;
}

static struct pmux_ratio pmu_ratio(const struct subject *subject)
{
	bool generic = !strncasecmp(subject->name, "cache-misses", strlen("cache-misses"));
	double count = (double)subject->value->count;
	u32 code = subject->event->code;

	if (code == PMUX_CPU_CYCLES)
		return (struct pmux_ratio){ rate(subject), "GHz", PMUX_PLAIN };
	if (code == INST_RETIRED && partner(subject, PMUX_CPU_CYCLES) > 0)
		return (struct pmux_ratio){ count / partner(subject, PMUX_CPU_CYCLES),
					     "insn per cycle", PMUX_PLAIN };
	for (size_t i = 0; i < ARRAY_SIZE(percentages); i++) {
		const struct percentage *percentage = &percentages[i];
		double percent;

		if (percentage->part != code)
			continue;
		percent = 100 * count / partner(subject, percentage->whole);
		if (isfinite(percent))
			return (struct pmux_ratio){
				.value = percent,
				.unit = generic ? "% of all cache refs" : percentage->unit,
				.colour = percentage_colour(percentage, percent),
			};
	}
	return rate_ratio(rate(subject));
}

size_t pmux_row_ratios(const struct pmux_stat_plan *plan, const struct pmux_stat_row *row,
		       const struct pmux_value *values, u64 elapsed,
		       struct pmux_ratio ratios[PMUX_MAX_RATIOS])
{
	const struct pmux_uncore_count *uncore = &plan->counters[row->counter].uncore;
	const struct pmux_event *event = &plan->counters[row->counter].event;
	struct subject subject = { plan, values, event, row->name, &values[row->counter] };
	double count = (double)subject.value->count;
	double stalls;

	if (subject.value->status > PMUX_SCALED || pmux_event_is_duration(event) ||
	    uncore->measure.snapshot || uncore->is_time)
		return 0;
	if (pmux_event_is_clock(event))
		ratios[0] = (struct pmux_ratio){ count / (double)elapsed, "CPUs utilized", 0 };
	else if (event->kind == PMUX_EVENT_PMU)
		ratios[0] = pmu_ratio(&subject);
	else if (event->kind == PMUX_EVENT_UNCORE)
		ratios[0] = rate_ratio(pmux_value_amount(subject.value) * (double)uncore->nr_sources /
				       (double)subject.value->enabled);
	else
		ratios[0] = rate_ratio(rate(&subject));
	if (!isfinite(ratios[0].value))
		return 0;
	if (event->kind != PMUX_EVENT_PMU || event->code != INST_RETIRED)
		return 1;
	stalls = fmax(partner(&subject, STALL_FRONTEND), partner(&subject, STALL_BACKEND));
	ratios[1] = (struct pmux_ratio){ stalls / count, "stalled cycles per insn", PMUX_PLAIN };
	return isfinite(ratios[1].value) ? 2 : 1;
}

struct pmux_metric_value pmux_metric_value(const struct pmux_metric *metric,
					   const struct pmux_value *values)
{
	double *counts = pmux_calloc(metric->formula.nr_events, sizeof(*counts));
	struct pmux_metric_value result = { .share = 100 };

	for (size_t i = 0; i < metric->formula.nr_events; i++) {
		const struct pmux_value *value = &values[metric->counters[i]];

		counts[i] = pmux_value_exists(value) ? pmux_value_amount(value) : NAN;
		result.status = MAX(result.status, value->status);
		result.share = fmin(result.share, pmux_value_share(value));
	}
	result.value = pmux_formula_value(&metric->formula, counts);
	free(counts);
	return result;
}

double pmux_metric_spread(const struct pmux_metric *metric, const struct pmux_scope *scope)
{
	double mean = 0, squares = 0, count = 0;

	for (size_t i = 0; i < scope->nr_runs; i++) {
		double value = pmux_metric_value(metric, scope->runs[i]).value, step = value - mean;

		if (!isfinite(value))
			continue;
		count++;
		mean += step / count;
		squares += step * (value - mean);
	}
	if (count < 2)
		return NAN;
	return squares > 0 ? 100 * sqrt(squares / (count - 1) / count) / fabs(mean) : 0;
}

struct pmux_metric_value pmux_scope_trust(const struct pmux_stat_plan *plan,
					  const struct pmux_scope *scope)
{
	struct pmux_metric_value trust = { .value = NAN, .share = NAN };

	pmux_array_for_each(value, scope->values, plan->nr_counters) {
		if (pmux_value_exists(value)) {
			trust.status = MAX(trust.status, value->status);
			trust.share = fmin(trust.share, pmux_value_share(value));
		}
	}
	if (isnan(trust.share))
		trust.status = PMUX_NOT_COUNTED;
	return trust;
}

bool pmux_scope_has(const struct pmux_stat_plan *plan, const struct pmux_scope *scope,
		    size_t counter)
{
	const struct pmux_event *event = &plan->counters[counter].event;

	if (event->kind == PMUX_EVENT_UNCORE)
		return pmux_scope_is_total(scope);
	return (!scope->thread.tid && !scope->cgroup) || !pmux_event_is_the_kernels(event) ||
	       pmux_event_is_clock(event);
}

bool pmux_scope_has_metric(const struct pmux_scope *scope, const struct pmux_metric *metric)
{
	return !metric || !metric->is_uncore || pmux_scope_is_total(scope);
}

static bool is_scheduler_event(const struct pmux_event *event)
{
	return event->kind == PMUX_EVENT_SOFTWARE &&
	       (event->code == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		event->code == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static const char *fixed_caveat(const struct pmux_stat_plan *plan,
				const struct pmux_counter *counter, const struct pmux_value *total)
{
	if (total->blocked)
		return PMUX_HIDDEN_IN_VAIN;
	if (total->status == PMUX_DISTURBED && pmux_event_is_the_kernels(&counter->event))
		return "a CPU went offline, which ends the kernel's software counts there";
	if (total->status == PMUX_DISTURBED && pmux_counter_is_uncore(counter))
		return "the PMU missed some of the time, as when the CPU that reads it goes offline";
	if (total->status == PMUX_DISTURBED)
		return "something else reprogrammed or took the counter, so the count may be wrong";
	if (total->status == PMUX_NOT_COUNTED && total->enabled)
		return "no counter came free; run for longer, or with fewer events";
	if (total->status == PMUX_NOT_COUNTED && counter->event.kind == PMUX_EVENT_PMU)
		return "the target did not run on these CPUs while counting was on";
	if (!pmux_value_exists(total) || total->count)
		return NULL;
	if (pmux_event_needs_spe(&counter->event) && !plan->spe)
		return "it counts only while SPE runs; add arm_spe/discard/ to -e";
	if (is_scheduler_event(&counter->event) && !counter->event.kernel)
		return "it happens only in the kernel, which was not counted";
	if (counter->support == PMUX_MAYBE_SUPPORTED)
		return "0 may mean that this core lacks the event: no register or table says";
	return NULL;
}

char *pmux_count_caveat(const struct pmux_stat_plan *plan, size_t counter,
			const struct pmux_value *total)
{
	const struct pmux_cpus *lacking = &plan->counters[counter].lacking;
	const char *fixed = fixed_caveat(plan, &plan->counters[counter], total);
	char *cpus, *caveat;

	if (fixed)
		return pmux_strdup(fixed);
	if (!pmux_value_exists(total) || !pmux_cpus_count(lacking))
		return NULL;
	cpus = pmux_cpus_format(lacking);
	caveat = pmux_format("the count leaves out CPUs %s, which lack the event", cpus);
	free(cpus);
	return caveat;
}
