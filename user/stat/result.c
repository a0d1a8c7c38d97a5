// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "stat/result.h"
#include "util/alloc.h"

/* One counter, over some CPUs or threads. */
struct sum {
	struct pmux_value value;
	u64 seen;		/* enabled time of the parts where it ever ran */
	bool supported, disturbed;
};

/* Rounds to the nearest, in 128 bits: a 64-bit count has more digits than a double. */
static u64 scale(u64 count, u64 times, u64 over)
{
	unsigned __int128 scaled = ((unsigned __int128)count * times + over / 2) / over;

	return MIN(scaled, UINT64_MAX);
}

/* Each part is scaled by its own times: a busy CPU may multiplex while an idle one does not. */
static void sum_add(struct sum *sum, const struct armpmu_x_count *before,
		    const struct armpmu_x_count *after)
{
	struct armpmu_x_count delta = *after;

	if (after->flags & ARMPMU_X_COUNT_UNSUPPORTED)
		return;
	if (before) {
		delta.count -= before->count;
		delta.time_enabled -= before->time_enabled;
		delta.time_running -= before->time_running;
	}
	sum->supported = true;
	sum->disturbed |= delta.flags & ARMPMU_X_COUNT_DISTURBED;
	sum->value.raw += delta.count;
	sum->value.enabled += delta.time_enabled;
	sum->value.running += delta.time_running;
	if (delta.time_running) {
		sum->value.count += scale(delta.count, delta.time_enabled, delta.time_running);
		sum->seen += delta.time_enabled;
	}
}

static struct pmux_value sum_value(const struct sum *sum)
{
	struct pmux_value value = sum->value;

	if (!sum->supported)
		value.status = PMUX_NOT_SUPPORTED;
	else if (!sum->seen)
		value.status = PMUX_NOT_COUNTED;
	else if (sum->disturbed)
		value.status = PMUX_DISTURBED;
	else
		value.status = value.running < value.enabled ? PMUX_SCALED : PMUX_COUNTED;
	/* Where the event was never scheduled, the best guess is the rate seen elsewhere. */
	if (sum->seen)
		value.count = scale(value.count, value.enabled, sum->seen);
	return value;
}

struct span {
	const struct pmux_stat_plan *plan;
	const struct pmux_stat_counts *before, *after;
};

static bool same_core(const struct pmux_topology *a, const struct pmux_topology *b)
{
	return a->core >= 0 && a->core == b->core && a->cluster == b->cluster && a->die == b->die &&
	       a->socket == b->socket;
}

static void add_cpu(struct sum *sum, const struct span *span, size_t row, size_t counter)
{
	size_t at = row * span->plan->nr_counters + counter;

	if (!pmux_cpus_has(&span->plan->counters[counter].lacking, span->after->cpus[row]))
		sum_add(sum, span->before->nr_cpus ? &span->before->cpu_counts[at] : NULL,
			&span->after->cpu_counts[at]);
}

/* @row is the core's first CPU. */
static void add_core(struct sum *sum, const struct span *span, size_t row, size_t counter)
{
	const struct pmux_topology *topology = span->after->topology;

	add_cpu(sum, span, row, counter);
	for (size_t i = row + 1; i < span->after->nr_cpus; i++)
		if (same_core(&topology[row], &topology[i]))
			add_cpu(sum, span, i, counter);
}

static void add_part(struct sum *sum, const struct span *span, size_t row, size_t counter)
{
	size_t at = row * span->plan->nr_counters + counter;

	sum_add(sum, row < span->before->nr_parts ? &span->before->part_counts[at] : NULL,
		&span->after->part_counts[at]);
}

/* The mean time for which the uncore's events were enabled, leaving out any that stopped. */
static u64 uncore_time(const struct span *span)
{
	struct sum times[2] = {};
	size_t counts[2] = {};

	for (size_t i = 0; i < span->plan->nr_sources; i++) {
		bool stopped = span->after->uncore[i].flags & ARMPMU_X_COUNT_DISTURBED;

		sum_add(&times[stopped], span->before->uncore ? &span->before->uncore[i] : NULL,
			&span->after->uncore[i]);
		counts[stopped]++;
	}
	return times[!counts[0]].value.enabled / (counts[0] ?: counts[1] ?: 1);
}

static void add_uncore(struct sum *sum, const struct span *span, const struct pmux_uncore_count *count)
{
	bool has_before = span->before->uncore && !count->measure.snapshot;

	pmux_array_for_each(source, count->sources, count->nr_sources)
		sum_add(sum, has_before ? &span->before->uncore[*source] : NULL,
			&span->after->uncore[*source]);
	if (!count->nr_sources) {
		u64 time = uncore_time(span);

		sum_add(sum, NULL, &(struct armpmu_x_count){
			.count = count->is_time ? time : 0, .time_enabled = time, .time_running = time,
		});
	}
}

static void add_all(struct sum *sum, const struct span *span, size_t row, size_t counter)
{
	for (size_t i = 0; i < span->after->nr_cpus; i++)
		add_cpu(sum, span, i, counter);
	if (span->after->anywhere && span->plan->counters[counter].event.kind != PMUX_EVENT_PMU)
		sum_add(sum, span->before->anywhere ? &span->before->anywhere[counter] : NULL,
			&span->after->anywhere[counter]);
}

/* One CPU or interval may well have no stall, so this goes by the whole run so far. */
static bool is_blocked(const struct span *span, size_t counter)
{
	struct span whole = { span->plan, &(struct pmux_stat_counts){}, span->after };
	struct sum sum = {};

	if (span->plan->counters[counter].support != PMUX_HIDDEN)
		return false;
	add_all(&sum, &whole, 0, counter);
	return sum.value.running && !sum.value.raw;
}

static struct pmux_scope *add_scope(struct pmux_result *result, const struct span *span, size_t row,
				    void (*add)(struct sum *, const struct span *, size_t, size_t))
{
	struct pmux_scope *scope = pmux_array_push(result->scopes, result->nr_scopes);
	struct armpmu_x_count duration = {
		.count = result->elapsed,
		.time_enabled = result->elapsed,
		.time_running = result->elapsed,
	};

	scope->cpu = -1;
	scope->values = pmux_calloc(span->plan->nr_counters, sizeof(*scope->values));
	for (size_t i = 0; i < span->plan->nr_counters; i++) {
		const struct pmux_counter *counter = &span->plan->counters[i];
		bool blocked = is_blocked(span, i);
		struct sum sum = {};

		if (pmux_event_is_duration(&counter->event))
			sum_add(&sum, NULL, &duration);
		else if (pmux_counter_is_uncore(counter) && add == add_all)
			add_uncore(&sum, span, &counter->uncore);
		else if (!pmux_counter_is_uncore(counter) && counter->support != PMUX_UNSUPPORTED &&
			 !blocked)
			add(&sum, span, row, i);
		scope->values[i] = sum_value(&sum);
		scope->values[i].blocked = blocked;
		scope->values[i].factor = counter->uncore.measure.scale;
	}
	return scope;
}

static void add_to_cores(struct pmux_result *result, const struct span *span, size_t row)
{
	const struct pmux_topology *topology = &span->after->topology[row];
	struct pmux_scope *added;

	pmux_array_for_each(scope, result->scopes, result->nr_scopes) {
		if (same_core(&scope->topology, topology)) {
			scope->nr_cpus++;
			return;
		}
	}
	added = add_scope(result, span, row, add_core);
	added->cpu = (int)span->after->cpus[row];
	added->nr_cpus = 1;
	added->topology = *topology;
}

static bool has_run(const struct span *span, size_t row)
{
	struct sum sum = {};

	for (size_t i = 0; i < span->plan->nr_counters; i++)
		add_part(&sum, span, row, i);
	return sum.value.enabled;
}

struct pmux_result pmux_result_between(const struct pmux_stat_plan *plan,
				       const struct pmux_stat_counts *before,
				       const struct pmux_stat_counts *after, enum pmux_breakdown by)
{
	struct pmux_result result = { .by = by, .elapsed = after->time - before->time };
	struct span span = { plan, before, after };

	for (size_t i = 0; by == PMUX_PER_CPU && i < after->nr_cpus; i++)
		add_scope(&result, &span, i, add_cpu)->cpu = (int)after->cpus[i];
	for (size_t i = 0; by == PMUX_PER_CORE && i < after->nr_cpus; i++)
		add_to_cores(&result, &span, i);
	for (size_t i = 0; by >= PMUX_PER_THREAD && i < after->nr_parts; i++) {
		if (after->hides_idle && !has_run(&span, i))
			continue;
		if (by == PMUX_PER_THREAD)
			add_scope(&result, &span, i, add_part)->thread = after->threads[i];
		else
			add_scope(&result, &span, i, add_part)->cgroup = after->cgroups[i].name;
	}
	add_scope(&result, &span, 0, add_all);
	return result;
}

/* Welford's method, which loses no digits when the spread is small. */
struct moments {
	unsigned __int128 sum;
	double mean, squares;
	size_t count;
};

static void moments_add(struct moments *moments, u64 value)
{
	double step = (double)value - moments->mean;

	moments->sum += value;
	moments->count++;
	moments->mean += step / (double)moments->count;
	moments->squares += step * ((double)value - moments->mean);
}

static u64 moments_mean(const struct moments *moments)
{
	return moments->count ? (moments->sum + moments->count / 2) / moments->count : 0;
}

static double moments_spread(const struct moments *moments)
{
	double count = (double)moments->count;

	if (moments->count < 2 || !moments->sum)
		return 0;
	return 100 * sqrt(moments->squares / (count - 1) / count) / moments->mean;
}

/* A run in which the event was never scheduled lowers its share of the time, not its mean. */
static struct pmux_value mean_value(const struct pmux_result *runs, size_t count, size_t scope,
				    size_t counter)
{
	struct moments counts = {}, raw = {}, enabled = {}, running = {};
	struct pmux_value mean = { .factor = runs->scopes[scope].values[counter].factor };

	for (size_t i = 0; i < count; i++) {
		const struct pmux_value *value = &runs[i].scopes[scope].values[counter];

		moments_add(&raw, value->raw);
		moments_add(&enabled, value->enabled);
		moments_add(&running, value->running);
		/* A task that never came to this CPU did nothing here. */
		if (pmux_value_exists(value) || !value->enabled)
			moments_add(&counts, value->count);
		if (pmux_value_exists(value))
			mean.status = MAX(mean.status, value->status);
		else if (value->enabled)
			mean.status = MAX(mean.status, PMUX_SCALED);
	}
	if (!running.sum) {
		mean.status = runs->scopes[scope].values[counter].status;
		mean.blocked = runs->scopes[scope].values[counter].blocked;
	}
	mean.count = moments_mean(&counts);
	mean.spread = moments_spread(&counts);
	mean.raw = moments_mean(&raw);
	mean.enabled = moments_mean(&enabled);
	mean.running = moments_mean(&running);
	return mean;
}

struct pmux_result pmux_result_mean(const struct pmux_stat_plan *plan,
				    const struct pmux_result *runs, size_t count)
{
	struct pmux_result mean = { .by = runs->by, .runs = count };
	struct moments elapsed = {};

	for (size_t i = 0; i < count; i++)
		moments_add(&elapsed, runs[i].elapsed);
	mean.elapsed = moments_mean(&elapsed);
	mean.elapsed_spread = moments_spread(&elapsed);
	for (size_t i = 0; i < runs->nr_scopes; i++) {
		struct pmux_scope *scope = pmux_array_push(mean.scopes, mean.nr_scopes);

		*scope = runs->scopes[i];
		scope->values = pmux_calloc(plan->nr_counters, sizeof(*scope->values));
		for (size_t j = 0; j < plan->nr_counters; j++)
			scope->values[j] = mean_value(runs, count, i, j);
		for (size_t j = 0; j < count; j++)
			*pmux_array_push(scope->runs, scope->nr_runs) = runs[j].scopes[i].values;
	}
	return mean;
}

void pmux_result_free(struct pmux_result *result)
{
	pmux_array_for_each(scope, result->scopes, result->nr_scopes) {
		free(scope->values);
		free(scope->runs);
	}
	free(result->scopes);
}

void pmux_stat_counts_free(struct pmux_stat_counts *counts)
{
	free(counts->cpu_counts);
	free(counts->part_counts);
	free(counts->anywhere);
	free(counts->uncore);
	free(counts->threads);
	*counts = (struct pmux_stat_counts){};
}

const char *pmux_count_status_name(enum pmux_count_status status)
{
	static const char * const names[] = {
		[PMUX_COUNTED] = "counted",
		[PMUX_SCALED] = "scaled",
		[PMUX_DISTURBED] = "disturbed",
		[PMUX_NOT_COUNTED] = "not counted",
		[PMUX_NOT_SUPPORTED] = "not supported",
	};

	return names[status];
}

const char *pmux_breakdown_name(enum pmux_breakdown by)
{
	static const char * const names[] = {
		[PMUX_PER_CPU] = "cpu",
		[PMUX_PER_CORE] = "core",
		[PMUX_PER_THREAD] = "thread",
		[PMUX_PER_CGROUP] = "cgroup",
	};

	return names[by];
}
