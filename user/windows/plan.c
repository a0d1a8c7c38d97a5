// SPDX-License-Identifier: GPL-2.0-only
/*
 * The planner of "stat" groups the events, as if for a core with only the counters that a
 * window has to spare. Cycles need none of those, because the window's timer counts them.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "perfdata/encode.h"
#include "perfdata/notes.h"
#include "util/alloc.h"
#include "util/message.h"
#include "windows/plan.h"

#define BR_RETURN_RETIRED	0x0e
#define BR_RETURN_SPEC		0x79
#define OWN_COUNTERS		2	/* the timer, and the one for returns */
#define WITH_TOPDOWN		"ipc,branch_mpki,l1d_cache_mpki,l2_cache_mpki"

/* Returns how many counters the smallest core has for a group, or -errno. */
static int set_counters_aside(struct pmux_core_types *types)
{
	/* With SMT, the sampled cycles take a general counter too. */
	u32 own = OWN_COUNTERS + types->smt, room = ARMPMU_X_MAX_EVENTS;

	types->smt = false;
	pmux_for_each_core_type(type, types) {
		if (!type->nr_counters)
			continue;
		if (type->nr_counters <= own)
			return pmux_fail(EOPNOTSUPP, "metrics by function need %u general counters, and this core has %u; 'pmux stat -M' gives them for a whole run",
					 own + 1, type->nr_counters);
		type->nr_counters -= own;
		room = MIN(room, type->nr_counters);
	}
	return (int)room;
}

static int plan_counting(struct pmux_window_plan *plan, const struct pmux_window_opts *opts)
{
	struct pmux_stat_request request = { .topdown_levels = opts->topdown_levels, .no_kernel = true };
	int ret;

	if (opts->topdown_levels)
		*pmux_array_push(request.metrics, request.nr_metrics) = WITH_TOPDOWN;
	for (size_t i = 0; i < opts->nr_metrics; i++)
		*pmux_array_push(request.metrics, request.nr_metrics) = opts->metrics[i];
	ret = pmux_stat_plan(&request, &plan->core_types, &plan->counting);
	free(request.metrics);
	return ret ? -EINVAL : 0;
}

/* The name of an event of @metric that no CPU has, or NULL. */
static const char *lacking_event(const struct pmux_window_plan *plan,
				 const struct pmux_metric *metric)
{
	for (size_t i = 0; i < metric->formula.nr_events; i++)
		if (!pmux_counter_on_pmu(&plan->counting.counters[metric->counters[i]]))
			return metric->formula.events[i];
	return NULL;
}

static int check_metric(const struct pmux_window_plan *plan, const struct pmux_metric *metric)
{
	if (metric->formula.nr_events > PMUX_NOTE_METRIC_EVENTS)
		return pmux_fail(EINVAL, "%s has %zu events, and a metric by function may have %d",
				 metric->name, metric->formula.nr_events, PMUX_NOTE_METRIC_EVENTS);
	for (size_t i = 0; i < metric->formula.nr_events; i++) {
		const struct pmux_event *event = &plan->counting.counters[metric->counters[i]].event;

		if (event->kind != PMUX_EVENT_PMU)
			return pmux_fail(EINVAL, "%s needs %s, which is not an event of the core's PMU; use 'pmux stat -M'",
					 metric->name, metric->formula.events[i]);
		if (event->kernel)
			return pmux_fail(EINVAL, "%s: metrics by function are of user code only; for the kernel's, use 'pmux stat -M'",
					 metric->name);
	}
	return 0;
}

/* Mark the counters that the countable metrics use. */
static int choose_metrics(struct pmux_window_plan *plan, bool *used)
{
	size_t chosen = 0;

	pmux_array_for_each(metric, plan->counting.metrics, plan->counting.nr_metrics) {
		const char *lacking = lacking_event(plan, metric);

		if (check_metric(plan, metric))
			return -EINVAL;
		if (lacking) {
			pmux_warn("%s is left out, because this core cannot count %s", metric->name,
				  lacking);
			continue;
		}
		for (size_t i = 0; i < metric->formula.nr_events; i++)
			used[metric->counters[i]] = true;
		chosen++;
	}
	return chosen ? 0 : pmux_fail(EOPNOTSUPP, "no metric is left to count; 'pmux list' shows this core's");
}

/* Group 0 has the events of the formulas that fit no group, and is cut to fit @room. */
static void add_group(struct pmux_window_plan *plan, const bool *used, unsigned int group, int room)
{
	int size = 0;

	for (size_t i = 0; i < plan->counting.nr_counters; i++) {
		const struct pmux_event *event = &plan->counting.counters[i].event;

		if (!used[i] || event->group != group)
			continue;
		plan->indexes[i] = event->code == PMUX_CPU_CYCLES ? PMUX_WINDOW_CYCLES : plan->nr_events;
		if (event->code == PMUX_CPU_CYCLES)
			continue;
		*pmux_array_push(plan->events, plan->nr_events) = (struct armpmu_x_event){
			.number = event->code,
			.levels = ARMPMU_X_LEVEL_USER,
			.flags = size++ % room ? ARMPMU_X_EVENT_MEMBER : 0,
		};
	}
}

static int plan_events(struct pmux_window_plan *plan, int room)
{
	bool *used = pmux_calloc(plan->counting.nr_counters, sizeof(*used));
	int ret = choose_metrics(plan, used);

	plan->indexes = pmux_calloc(plan->counting.nr_counters, sizeof(*plan->indexes));
	for (unsigned int group = 0; !ret && group <= plan->counting.nr_groups; group++)
		add_group(plan, used, group, room);
	free(used);
	if (!ret && !plan->nr_events)
		return pmux_fail(EINVAL, "these metrics need only cycles, which a plain 'pmux record' gives");
	return ret;
}

/* The speculative count also has the returns on a wrong path, which drop windows needlessly. */
static u16 return_event(const struct pmux_core_types *types)
{
	pmux_for_each_core_type(type, types)
		if (!(type->pmceid[0] & BIT_ULL(BR_RETURN_RETIRED)))
			return BR_RETURN_SPEC;
	return BR_RETURN_RETIRED;
}

int pmux_window_plan_make(struct pmux_window_plan *plan, const struct pmux_window_opts *opts,
			  const struct pmux_machine *machine, const struct pmux_cpus *cpus)
{
	int room, ret;

	pmux_core_types_add_machine(&plan->core_types, machine, cpus);
	if (!plan->core_types.nr_types)
		return pmux_fail(ENODEV, "none of these CPUs is online");
	if (opts->telemetry && pmux_core_types_load(&plan->core_types, opts->telemetry))
		return -EIO;
	room = set_counters_aside(&plan->core_types);
	ret = room < 0 ? room : plan_counting(plan, opts) ?: plan_events(plan, room);
	plan->config = (struct armpmu_x_window_config){
		.size = sizeof(plan->config),
		.cycles = opts->cycles ?: PMUX_DEFAULT_WINDOW,
		.events = (uintptr_t)plan->events,
		.nr_events = plan->nr_events,
		.return_event = return_event(&plan->core_types),
	};
	return ret;
}

void pmux_window_plan_free(struct pmux_window_plan *plan)
{
	free(plan->indexes);
	free(plan->events);
	pmux_stat_plan_free(&plan->counting);
	pmux_core_types_free(&plan->core_types);
}

static void add_metric_note(const struct pmux_window_plan *plan, const struct pmux_metric *metric,
			    struct pmux_buffer *out, u64 id)
{
	size_t size = sizeof(struct pmux_note_metric) + strlen(metric->info->formula) + 1;
	struct pmux_note_metric *note = pmux_calloc(1, size);

	note->level = metric->level;
	note->nr_events = metric->formula.nr_events;
	for (size_t i = 0; i < metric->formula.nr_events; i++) {
		note->events[i] = plan->indexes[metric->counters[i]];
		if (plan->counting.counters[metric->counters[i]].support != PMUX_SUPPORTED)
			note->unsure |= BIT_ULL(i);
	}
	snprintf(note->name, sizeof(note->name), "%s", metric->info->name);
	snprintf(note->unit, sizeof(note->unit), "%s", metric->info->unit);
	memcpy(note->formula, metric->info->formula, size - sizeof(*note));
	pmux_encode_update(out, PMUX_NOTE_METRIC, id, note, size);
	free(note);
}

void pmux_window_plan_add_notes(const struct pmux_window_plan *plan, struct pmux_buffer *out,
				u64 id)
{
	struct pmux_note_windows note = {
		.cycles = plan->config.cycles,
		.return_event = plan->config.return_event,
	};

	snprintf(note.core, sizeof(note.core), "%s", pmux_stat_plan_core(&plan->counting)->name);
	pmux_encode_update(out, PMUX_NOTE_WINDOWS, id, &note, sizeof(note));
	pmux_array_for_each(metric, plan->counting.metrics, plan->counting.nr_metrics)
		if (!lacking_event(plan, metric))
			add_metric_note(plan, metric, out, id);
}
