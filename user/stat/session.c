// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "stat/metrics.h"
#include "stat/session.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/file.h"

/* -1 if the kernel has no such id for the CPU. */
static int topology_id(unsigned int cpu, const char *name)
{
	char *path = pmux_format("/sys/devices/system/cpu/cpu%u/topology/%s_id", cpu, name);
	char *text = pmux_file_read(path, NULL);
	int id = text ? (int)strtol(text, NULL, 10) : -1;

	free(text);
	free(path);
	return id;
}

struct pmux_topology pmux_topology_read(unsigned int cpu)
{
	int die = topology_id(cpu, "die");

	return (struct pmux_topology){
		.socket = topology_id(cpu, "physical_package"),
		.die = MAX(die, 0),
		.cluster = topology_id(cpu, "cluster"),
		.core = topology_id(cpu, "core"),
	};
}

/* The module wants each group's events side by side. Group 0 is the lone events. */
static size_t order_events(struct pmux_stat_session *session, struct armpmu_x_event *events)
{
	const struct pmux_stat_plan *plan = session->setup->plan;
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
			session->order[count++] = i;
		}
	}
	return count;
}

static int open_pmu(struct pmux_stat_session *session, const struct pmux_run *run)
{
	const struct pmux_stat_setup *setup = session->setup;
	struct armpmu_x_event *events = pmux_calloc(setup->plan->nr_counters, sizeof(*events));
	struct pmux_session_plan wanted = pmux_target_session_plan(setup->target);
	struct pmux_pids followed = {};
	int ret = 0;

	wanted.flags |= setup->by == PMUX_PER_THREAD ? ARMPMU_X_CONFIG_PER_THREAD :
			setup->by == PMUX_PER_CGROUP ? ARMPMU_X_CONFIG_PER_CGROUP : 0;
	wanted.events = events;
	wanted.nr_events = order_events(session, events);
	wanted.spe = setup->spe;
	if (wanted.nr_events || wanted.spe)
		ret = pmux_session_open(&session->pmu) ?:
		      pmux_session_configure(&session->pmu, &wanted) ?:
		      pmux_run_follow(run, &session->pmu, &followed);
	free(followed.ids);
	free(wanted.cgroups);
	free(events);
	return ret;
}

int pmux_stat_session_open(struct pmux_stat_session *session, const struct pmux_stat_setup *setup,
			   const struct pmux_run *run)
{
	const struct pmux_target *target = setup->target;
	int ret;

	*session = (struct pmux_stat_session){ .setup = setup };
	session->order = pmux_calloc(setup->plan->nr_counters, sizeof(*session->order));
	pmux_for_each_cpu(cpu, &target->cpus)
		*pmux_array_push(session->cpus, session->nr_cpus) = cpu;
	ret = open_pmu(session, run);
	if (ret)
		return ret;
	session->kernel = (struct pmux_perf_counters){
		.plan = setup->plan,
		.target = target,
		.cpus = session->cpus,
		.nr_cpus = session->nr_cpus,
		.per_cpu = setup->by == PMUX_PER_CPU || setup->by == PMUX_PER_CORE,
		.from_exec = pmux_target_is_command(target) && !target->delay,
	};
	return pmux_perf_events_open(&session->kernel, run->child);
}

/* The PMU starts last and stops first, so that it counts the least of pmux's own work. */
int pmux_stat_session_switch(struct pmux_stat_session *session, bool on)
{
	struct pmux_session *pmu = &session->pmu;
	int ret = 0;

	if (on == session->running)
		return 0;
	session->running = on;
	if (on) {
		pmux_perf_events_switch(&session->kernel, true);
		session->started = pmux_now();
		return pmu->is_open ? pmux_session_start(pmu) : 0;
	}
	if (pmu->is_open)
		ret = pmux_session_stop(pmu);
	session->time += pmux_now() - session->started;
	pmux_perf_events_switch(&session->kernel, false);
	return ret;
}

/* The module's counts, from the PMU session's order to the plan's. */
static struct armpmu_x_count *in_plan_order(const struct pmux_stat_session *session,
					    const struct pmux_counts *pmu_counts, size_t nr_rows)
{
	size_t width = session->setup->plan->nr_counters;
	struct armpmu_x_count *table = pmux_calloc(nr_rows * width, sizeof(*table));

	for (size_t row = 0; row < pmu_counts->nr_rows; row++)
		for (size_t i = 0; i < pmu_counts->nr_events; i++)
			table[row * width + session->order[i]] = *pmux_counts_at(pmu_counts, row,
										 i);
	return table;
}

/* The kernel keeps no software counts for each thread or user. The module knows their time. */
static void fill_clocks(const struct pmux_stat_plan *plan, struct armpmu_x_count *counts)
{
	u64 time = 0;

	for (size_t i = 0; i < plan->nr_counters; i++)
		time = MAX(time, counts[i].time_enabled);
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (pmux_event_is_clock(&plan->counters[i].event))
			counts[i] = (struct armpmu_x_count){ time, time, time, 0, 0 };
}

static int read_parts(struct pmux_stat_session *session, struct pmux_stat_counts *counts)
{
	const struct pmux_stat_plan *plan = session->setup->plan;
	struct pmux_counts pmu_counts = {};
	int ret = session->setup->by == PMUX_PER_THREAD ?
		  pmux_session_read_threads(&session->pmu, &pmu_counts) :
		  pmux_session_read_cgroups(&session->pmu, &pmu_counts);

	if (!ret) {
		counts->nr_parts = pmu_counts.nr_rows;
		counts->part_counts = in_plan_order(session, &pmu_counts, pmu_counts.nr_rows);
		counts->threads = pmu_counts.threads;
		pmu_counts.threads = NULL;
	}
	for (size_t row = 0; row < counts->nr_parts; row++)
		fill_clocks(plan, &counts->part_counts[row * plan->nr_counters]);
	pmux_counts_free(&pmu_counts);
	return ret;
}

int pmux_stat_session_read(struct pmux_stat_session *session, struct pmux_stat_counts *counts)
{
	const struct pmux_stat_setup *setup = session->setup;
	struct pmux_counts pmu_counts = {};
	int ret = session->pmu.is_open ? pmux_session_read_counts(&session->pmu, &pmu_counts) : 0;

	*counts = (struct pmux_stat_counts){
		.cpus = session->cpus,
		.topology = setup->topology,
		.cgroups = setup->target->cgroups.list,
		.hides_idle = setup->target->everything,
		.nr_cpus = session->nr_cpus,
		.time = session->time + (session->running ? pmux_now() - session->started : 0),
		.missed_threads = pmu_counts.missed_threads,
		.dropped_threads = pmu_counts.dropped_threads,
	};
	if (!ret) {
		counts->cpu_counts = in_plan_order(session, &pmu_counts, session->nr_cpus);
		counts->anywhere = pmux_calloc(setup->plan->nr_counters, sizeof(*counts->anywhere));
		pmux_perf_events_read(&session->kernel, counts);
	}
	for (size_t row = 0; !ret && setup->target->user && row < session->nr_cpus; row++)
		fill_clocks(setup->plan, &counts->cpu_counts[row * setup->plan->nr_counters]);
	pmux_counts_free(&pmu_counts);
	return !ret && setup->by >= PMUX_PER_THREAD ? read_parts(session, counts) : ret;
}

void pmux_stat_session_close(struct pmux_stat_session *session)
{
	pmux_perf_events_close(&session->kernel);
	pmux_session_close(&session->pmu);
	free(session->order);
	free(session->cpus);
}
