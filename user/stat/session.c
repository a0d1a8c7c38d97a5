// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "stat/metrics.h"
#include "stat/session.h"
#include "util/alloc.h"
#include "util/duration.h"

/* The module wants each group's events side by side. Group 0 is the lone events. */
static size_t order_events(struct pmux_stat_session *meter, struct armpmu_x_event *events)
{
	const struct pmux_stat_plan *plan = meter->setup->plan;
	size_t count = 0;

	for (unsigned int group = 0; group <= plan->nr_groups; group++) {
		size_t leader = count;

		for (size_t i = 0; i < plan->nr_counters; i++) {
			const struct pmux_event *event = &plan->counters[i].event;

			if (!pmux_counter_on_pmu(&plan->counters[i]) || event->group != group)
				continue;
			events[count].number = event->code;
			events[count].levels = pmux_event_levels(event);
			events[count].flags = group && count > leader ? ARMPMU_X_EVENT_MEMBER : 0;
			meter->order[count++] = i;
		}
	}
	return count;
}

static int open_session(struct pmux_stat_session *meter, const struct pmux_run *run)
{
	const struct pmux_stat_setup *setup = meter->setup;
	struct armpmu_x_event *events = pmux_calloc(setup->plan->nr_counters, sizeof(*events));
	struct pmux_session_plan wanted = {
		.cpus = &setup->target->cpus,
		.flags = pmux_target_config_flags(setup->target) |
			 (setup->by == PMUX_PER_THREAD ? ARMPMU_X_CONFIG_PER_THREAD : 0),
		.events = events,
		.nr_events = order_events(meter, events),
		.spe = setup->spe,
	};
	struct pmux_pids followed = {};
	int ret = 0;

	if (wanted.nr_events || wanted.spe)
		ret = pmux_session_open(&meter->session) ?:
		      pmux_session_configure(&meter->session, &wanted) ?:
		      pmux_run_follow(run, &meter->session, &followed);
	free(followed.ids);
	free(events);
	return ret;
}

int pmux_stat_session_open(struct pmux_stat_session *meter, const struct pmux_stat_setup *setup,
			   const struct pmux_run *run)
{
	const struct pmux_target *target = setup->target;
	int ret;

	*meter = (struct pmux_stat_session){ .setup = setup };
	meter->order = pmux_calloc(setup->plan->nr_counters, sizeof(*meter->order));
	pmux_for_each_cpu(cpu, &target->cpus)
		*pmux_array_push(meter->cpus, meter->nr_cpus) = cpu;
	ret = open_session(meter, run);
	if (ret)
		return ret;
	meter->software = (struct pmux_stat_perf_events){
		.plan = setup->plan,
		.target = target,
		.cpus = meter->cpus,
		.nr_cpus = meter->nr_cpus,
		.per_cpu = setup->by == PMUX_PER_CPU || setup->by == PMUX_PER_CORE,
		.from_exec = !target->everything && !target->nr_pids && !setup->delay,
	};
	pmux_stat_perf_events_open(&meter->software, run->child);
	return 0;
}

/* The hardware goes last and stops first, so that it counts the least of pmux's own work. */
int pmux_stat_session_switch(struct pmux_stat_session *meter, bool on)
{
	struct pmux_session *session = &meter->session;
	int ret = 0;

	if (on == meter->running)
		return 0;
	meter->running = on;
	if (on) {
		pmux_stat_perf_events_switch(&meter->software, true);
		meter->started = pmux_now();
		return session->is_open ? pmux_session_start(session) : 0;
	}
	if (session->is_open)
		ret = pmux_session_stop(session);
	meter->time += pmux_now() - meter->started;
	pmux_stat_perf_events_switch(&meter->software, false);
	return ret;
}

/* The module's counts, from the session's order to the plan's. */
static struct armpmu_x_count *in_plan_order(const struct pmux_stat_session *meter,
					    const struct pmux_counts *counts, size_t nr_rows)
{
	size_t width = meter->setup->plan->nr_counters;
	struct armpmu_x_count *table = pmux_calloc(nr_rows * width, sizeof(*table));

	for (size_t row = 0; row < counts->nr_rows; row++)
		for (size_t i = 0; i < counts->nr_events; i++)
			table[row * width + meter->order[i]] = *pmux_counts_at(counts, row, i);
	return table;
}

/* The kernel adds a child's software counts to its parent's. The module knows each one's time. */
static void fill_thread_clocks(const struct pmux_stat_plan *plan, struct armpmu_x_count *counts)
{
	u64 time = 0;

	for (size_t i = 0; i < plan->nr_counters; i++)
		time = MAX(time, counts[i].time_enabled);
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (pmux_event_is_clock(&plan->counters[i].event))
			counts[i] = (struct armpmu_x_count){ time, time, time, 0, 0 };
}

static int read_threads(struct pmux_stat_session *meter, struct pmux_stat_counts *reading)
{
	const struct pmux_stat_plan *plan = meter->setup->plan;
	struct pmux_counts counts = {};
	int ret = pmux_session_read_threads(&meter->session, &counts);

	if (!ret) {
		reading->nr_threads = counts.nr_rows;
		reading->thread_counts = in_plan_order(meter, &counts, counts.nr_rows);
		reading->threads = counts.threads;
		counts.threads = NULL;
	}
	for (size_t row = 0; row < reading->nr_threads; row++)
		fill_thread_clocks(plan, &reading->thread_counts[row * plan->nr_counters]);
	pmux_counts_free(&counts);
	return ret;
}

int pmux_stat_session_read(struct pmux_stat_session *meter, struct pmux_stat_counts *reading)
{
	struct pmux_counts counts = {};
	int ret = meter->session.is_open ? pmux_session_read_counts(&meter->session, &counts) : 0;

	*reading = (struct pmux_stat_counts){
		.cpus = meter->cpus,
		.topology = meter->setup->topology,
		.nr_cpus = meter->nr_cpus,
		.time = meter->time + (meter->running ? pmux_now() - meter->started : 0),
		.missed_threads = counts.missed_threads,
		.dropped_threads = counts.dropped_threads,
	};
	if (!ret) {
		reading->cpu_counts = in_plan_order(meter, &counts, meter->nr_cpus);
		reading->anywhere = pmux_calloc(meter->setup->plan->nr_counters,
						sizeof(*reading->anywhere));
		pmux_stat_perf_events_read(&meter->software, reading);
	}
	pmux_counts_free(&counts);
	return !ret && meter->setup->by == PMUX_PER_THREAD ? read_threads(meter, reading) : ret;
}

void pmux_stat_session_close(struct pmux_stat_session *meter)
{
	pmux_stat_perf_events_close(&meter->software);
	pmux_session_close(&meter->session);
	free(meter->order);
	free(meter->cpus);
}
