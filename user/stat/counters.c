// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "events/names.h"
#include "stat/counters.h"
#include "util/alloc.h"
#include "util/message.h"

#define NONE SIZE_MAX

static struct pmux_counter counter_for(const struct pmux_stat_plan *plan,
				       const struct pmux_event *event)
{
	struct pmux_counter counter = { .event = *event, .support = PMUX_SUPPORTED };

	counter.event.name = NULL;
	counter.event.group = 0;
	if (event->kind != PMUX_EVENT_PMU)
		return counter;
	pmux_event_adapt(&counter.event, plan->core_types->types->pmceid);
	counter.support = PMUX_UNSUPPORTED;
	pmux_for_each_core_type(core_type, plan->core_types) {
		enum pmux_support support = pmux_core_type_support(core_type, &counter.event);

		if (support == PMUX_UNSUPPORTED)
			pmux_for_each_cpu(cpu, &core_type->cpus)
				pmux_cpus_add(&counter.lacking, cpu);
		else if (counter.support != PMUX_SUPPORTED)
			counter.support = support;
	}
	return counter;
}

static size_t add_counter(struct pmux_stat_plan *plan, const struct pmux_counter *counter,
			  unsigned int group)
{
	struct pmux_counter *added = pmux_array_push(plan->counters, plan->nr_counters);

	*added = *counter;
	added->event.group = pmux_counter_on_pmu(counter) ? group : 0;
	return plan->nr_counters - 1;
}

static bool same_count(const struct pmux_counter *a, const struct pmux_counter *b)
{
	return a->event.kind == b->event.kind && a->event.code == b->event.code &&
	       a->event.user == b->event.user && a->event.kernel == b->event.kernel &&
	       a->support == b->support;
}

static size_t find_in_group(const struct pmux_stat_plan *plan, const struct pmux_counter *wanted,
			    unsigned int group)
{
	if (!pmux_counter_on_pmu(wanted))
		group = 0;
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].event.group == group &&
		    same_count(&plan->counters[i], wanted))
			return i;
	return NONE;
}

static unsigned int general_counters(const struct pmux_stat_plan *plan)
{
	unsigned int fewest = UINT_MAX;

	pmux_for_each_core_type(core_type, plan->core_types)
		if (core_type->nr_counters)
			fewest = MIN(fewest, core_type->nr_counters);
	return fewest;
}

struct needs {
	unsigned int events;
	bool cycles;
};

static void demand_add(struct needs *demand, const struct pmux_counter *counter)
{
	if (pmux_counter_on_pmu(counter)) {
		demand->events++;
		demand->cycles |= counter->event.code == PMUX_CPU_CYCLES;
	}
}

/* One count of cycles goes on the cycle counter, unless a core's threads share that. */
static unsigned int general_demand(const struct pmux_stat_plan *plan, const struct needs *demand)
{
	return demand->events - (demand->cycles && !plan->core_types->smt);
}

static bool demand_fits(const struct pmux_stat_plan *plan, const struct needs *demand)
{
	return general_demand(plan, demand) <= general_counters(plan);
}

int pmux_stat_plan_group(struct pmux_stat_plan *plan, const struct pmux_event *events, size_t count,
			 size_t *counters)
{
	struct needs demand = {};

	plan->nr_groups++;
	for (size_t i = 0; i < count; i++) {
		struct pmux_counter counter = counter_for(plan, &events[i]);

		demand_add(&demand, &counter);
		counters[i] = add_counter(plan, &counter, plan->nr_groups);
		plan->counters[counters[i]].shown = true;
	}
	if (demand_fits(plan, &demand))
		return 0;
	return pmux_fail(E2BIG, "the group {%s,...} needs %u counters, and this core has %u%s\n"
			 "Split it, or drop the braces to multiplex.",
			 events->name, general_demand(plan, &demand), general_counters(plan),
			 plan->core_types->smt ? ", which with SMT must count cycles too" :
						 " besides the cycle counter");
}

/* How many counters @group must gain to hold all of @wanted; NONE if they would not fit. */
static size_t growth(const struct pmux_stat_plan *plan, unsigned int group,
		     const struct pmux_counter *wanted, size_t count)
{
	struct needs demand = {};
	unsigned int before;

	for (size_t i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].event.group == group)
			demand_add(&demand, &plan->counters[i]);
	before = demand.events;
	for (size_t i = 0; i < count; i++)
		if (find_in_group(plan, &wanted[i], group) == NONE)
			demand_add(&demand, &wanted[i]);
	return demand_fits(plan, &demand) ? demand.events - before : NONE;
}

/* The fewer the groups, the more of the time each is counted. 0 if not even a new one fits. */
static unsigned int best_group(const struct pmux_stat_plan *plan,
			       const struct pmux_counter *wanted, size_t count)
{
	unsigned int best = 0;
	size_t least = NONE;

	for (unsigned int group = 1; group <= plan->nr_groups + 1; group++) {
		size_t gain = growth(plan, group, wanted, count);

		if (gain < least) {
			least = gain;
			best = group;
		}
	}
	return best;
}

void pmux_stat_plan_formula(struct pmux_stat_plan *plan, const char *name,
			    const struct pmux_event *events, size_t count, size_t *counters)
{
	struct pmux_counter *wanted = pmux_calloc(count, sizeof(*wanted));
	unsigned int group;

	for (size_t i = 0; i < count; i++)
		wanted[i] = counter_for(plan, &events[i]);
	group = best_group(plan, wanted, count);
	if (!group)
		pmux_warn("%s needs more than this core's %u counters, so its events are multiplexed",
			  name, general_counters(plan));
	plan->nr_groups = MAX(plan->nr_groups, group);
	for (size_t i = 0; i < count; i++) {
		if (pmux_counter_is_uncore(&wanted[i]))
			continue;
		counters[i] = find_in_group(plan, &wanted[i], group);
		if (counters[i] == NONE)
			counters[i] = add_counter(plan, &wanted[i], group);
	}
	free(wanted);
}

size_t pmux_stat_plan_single(struct pmux_stat_plan *plan, const struct pmux_event *event)
{
	struct pmux_counter wanted = counter_for(plan, event);

	for (size_t i = 0; i < plan->nr_counters; i++)
		if (!plan->counters[i].shown && same_count(&plan->counters[i], &wanted))
			return i;
	return add_counter(plan, &wanted, 0);
}

void pmux_stat_plan_row(struct pmux_stat_plan *plan, char *name, size_t counter)
{
	*pmux_array_push(plan->rows, plan->nr_rows) = (struct pmux_stat_row){ name, counter };
	plan->counters[counter].shown = true;
}
