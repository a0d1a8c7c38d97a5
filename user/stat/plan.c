// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "armpmu_x.h"
#include "stat/counters.h"
#include "stat/plan.h"
#include "stat/plan_metrics.h"
#include "stat/plan_uncore.h"
#include "util/alloc.h"
#include "util/message.h"

/* The default view, then what each -d adds. Misses are grouped with their lookups. */
static const char * const views[][2] = {
	{ "task-clock,context-switches,cpu-migrations,page-faults,cycles,stalled-cycles-frontend",
	  "stalled-cycles-backend,instructions,{branches,branch-misses}" },
	{ "{L1-dcache-loads,L1-dcache-load-misses}", "{LLC-loads,LLC-load-misses}" },
	{ "{L1-icache-loads,L1-icache-load-misses}",
	  "{dTLB-loads,dTLB-load-misses},{iTLB-loads,iTLB-load-misses}" },
	{ "{L1-dcache-prefetches,L1-dcache-prefetch-misses}" },
};

static int parse_typed(struct pmux_stat_plan *plan, const struct pmux_stat_request *request)
{
	bool chosen = request->nr_events || request->nr_metrics || request->topdown_levels;
	const struct pmux_core *core = pmux_stat_plan_core(plan);
	int ret = 0;

	for (size_t i = 0; !ret && i < request->nr_events; i++)
		ret = pmux_events_parse(request->events[i], core, &plan->typed);
	for (size_t i = chosen; i <= request->detail && i < ARRAY_SIZE(views); i++)
		for (size_t part = 0; !ret && part < ARRAY_SIZE(*views) && views[i][part]; part++)
			ret = pmux_events_parse(views[i][part], core, &plan->typed);
	return ret;
}

/* @event is typed in a group, and the one before it is another member. */
static bool spans_pmus(const struct pmux_event *event)
{
	return (event[-1].kind == PMUX_EVENT_UNCORE) != (event->kind == PMUX_EVENT_UNCORE);
}

static int check_typed(struct pmux_stat_plan *plan, const struct pmux_stat_request *request)
{
	for (size_t i = 0; i < plan->typed.count; i++) {
		struct pmux_event *event = &plan->typed.events[i];

		if (event->kind == PMUX_EVENT_UNCORE &&
		    (event->user != event->kernel || event->period || event->freq))
			return pmux_fail(EINVAL, "'%s': " PMUX_UNCORE_HAS_NO_LEVELS, event->name);
		if (i && event->group && event[-1].group == event->group && spans_pmus(event))
			return pmux_fail(EINVAL, "'%s': " PMUX_GROUP_SPANS_PMUS, event->name);
		pmux_stat_request_levels(request, event);
		if (event->period || event->freq)
			return pmux_fail(EINVAL, "'%s' asks for samples: use 'pmux record', %s",
					 event->name, "or drop the period to count it");
		if (event->kind == PMUX_EVENT_SPE && plan->spe)
			return pmux_fail(EINVAL, "'%s': a CPU has one SPE unit; name it once",
					 event->name);
		if (event->kind == PMUX_EVENT_SPE)
			plan->spe = event;
	}
	return 0;
}

static int plan_typed_groups(struct pmux_stat_plan *plan, size_t *counters)
{
	const struct pmux_event_list *typed = &plan->typed;
	int ret = 0;

	for (size_t first = 0, end; !ret && first < typed->count; first = end) {
		const struct pmux_event *leader = &typed->events[first];

		for (end = first + 1; end < typed->count; end++)
			if (typed->events[end].group != leader->group)
				break;
		if (leader->group && leader->kind != PMUX_EVENT_UNCORE)
			ret = pmux_stat_plan_group(plan, leader, end - first, &counters[first]);
	}
	return ret;
}

static int add_typed_rows(struct pmux_stat_plan *plan, const size_t *counters)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < plan->typed.count; i++) {
		const struct pmux_event *event = &plan->typed.events[i];

		if (event->kind == PMUX_EVENT_UNCORE)
			ret = pmux_stat_plan_uncore_rows(plan, event);
		else if (event->kind != PMUX_EVENT_SPE)
			pmux_stat_plan_row(plan, pmux_strdup(event->name),
					   event->group ? counters[i] :
							  pmux_stat_plan_single(plan, event));
	}
	return ret;
}

static bool has_row(const struct pmux_stat_plan *plan, const char *name)
{
	for (size_t i = 0; i < plan->nr_rows; i++)
		if (!strcasecmp(plan->rows[i].name, name))
			return true;
	return false;
}

static void add_set_rows(struct pmux_stat_plan *plan, const struct pmux_stat_request *request,
			 struct pmux_event_list *sets)
{
	pmux_array_for_each(event, sets->events, sets->count) {
		pmux_stat_request_levels(request, event);
		if (!has_row(plan, event->name))
			pmux_stat_plan_row(plan, pmux_strdup(event->name),
					   pmux_stat_plan_single(plan, event));
	}
}

static char *operand_name(const struct pmux_counter *counter, const char *in_formula)
{
	if (pmux_counter_is_uncore(counter))
		return pmux_strdup(counter->event.name);
	return pmux_format("%s%s%s", in_formula, counter->event.kernel ? "" : ":u",
			   counter->event.user ? "" : ":k");
}

static void add_operand_row(struct pmux_stat_plan *plan, size_t index, const char *in_formula)
{
	const struct pmux_counter *counter = &plan->counters[index];
	char *name = operand_name(counter, in_formula);

	if (counter->shown || pmux_counter_is_sourceless(counter) || has_row(plan, name))
		free(name);
	else
		pmux_stat_plan_row(plan, name, index);
}

/* Show what each metric was made from, so that it can be checked. */
static void add_metric_rows(struct pmux_stat_plan *plan)
{
	for (size_t i = 0; i < plan->nr_metrics; i++) {
		const struct pmux_metric *metric = &plan->metrics[i];

		if (metric->level || metric->pmu)
			continue;
		for (size_t j = 0; j < metric->formula.nr_events; j++) {
			size_t whole = metric->counters[j];

			for (size_t k = whole - plan->counters[whole].uncore.nr_parts; k <= whole; k++)
				add_operand_row(plan, k, metric->formula.events[j]);
		}
	}
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].uncore.is_time)
			pmux_stat_plan_row(plan, pmux_strdup(plan->counters[i].event.name), i);
}

static int check_size(const struct pmux_stat_plan *plan)
{
	size_t on_pmu = 0;

	for (size_t i = 0; i < plan->nr_counters; i++)
		on_pmu += pmux_counter_on_pmu(&plan->counters[i]);
	if (on_pmu > ARMPMU_X_MAX_EVENTS)
		return pmux_fail(E2BIG, "%zu events are too many for one run: the limit is %d",
				 on_pmu, ARMPMU_X_MAX_EVENTS);
	if (!plan->nr_rows && !plan->nr_metrics)
		return pmux_fail(EINVAL, "there is nothing to count: add an event, as in %s",
				 "-e arm_spe/discard/,sample_feed");
	return 0;
}

/* Groups are placed first, then formulas, so that lone events can share their counters. */
static int place_all(struct pmux_stat_plan *plan, const struct pmux_stat_request *request)
{
	size_t *counters = pmux_calloc(plan->typed.count, sizeof(*counters));
	int ret = plan_typed_groups(plan, counters) ?: pmux_stat_plan_topdown(plan, request);
	struct pmux_event_list sets = {};

	for (size_t i = 0; !ret && i < request->nr_metrics; i++)
		ret = pmux_stat_plan_metrics(plan, request, request->metrics[i], &sets);
	ret = ret ?: add_typed_rows(plan, counters);
	if (!ret) {
		plan->nr_typed_rows = plan->nr_rows;
		add_set_rows(plan, request, &sets);
		add_metric_rows(plan);
	}
	pmux_events_free(&sets);
	free(counters);
	return ret;
}

int pmux_stat_plan(const struct pmux_stat_request *request,
		   const struct pmux_core_types *core_types, struct pmux_stat_plan *plan)
{
	static const struct pmux_uncore no_uncore;

	*plan = (struct pmux_stat_plan){
		.core_types = core_types,
		.uncore = request->uncore ?: &no_uncore,
	};
	plan->typed.pmus = &plan->uncore->pmus;
	return parse_typed(plan, request) ?: check_typed(plan, request) ?:
	       place_all(plan, request) ?: check_size(plan);
}

void pmux_metric_free(struct pmux_metric *metric)
{
	free(metric->name);
	free(metric->counters);
	pmux_formula_free(&metric->formula);
}

void pmux_stat_plan_free(struct pmux_stat_plan *plan)
{
	for (size_t i = 0; i < plan->nr_rows; i++)
		free(plan->rows[i].name);
	for (size_t i = 0; i < plan->nr_metrics; i++)
		pmux_metric_free(&plan->metrics[i]);
	pmux_array_for_each(counter, plan->counters, plan->nr_counters) {
		free(counter->event.name);
		free(counter->uncore.sources);
	}
	free(plan->sources);
	free(plan->rows);
	free(plan->metrics);
	free(plan->counters);
	pmux_events_free(&plan->typed);
}
