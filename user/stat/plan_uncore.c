// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/telemetry_cmn.h"
#include "stat/counters.h"
#include "stat/plan_uncore.h"
#include "uncore/metrics.h"
#include "util/alloc.h"
#include "util/message.h"

/* Counters share an opened event, since an uncore PMU has few counters of its own. */
static size_t add_source(struct pmux_stat_plan *plan, const struct pmux_uncore_attr *attr,
			 unsigned int group)
{
	size_t leader = plan->nr_sources;

	for (size_t i = 0; i < plan->nr_sources; i++) {
		const struct pmux_uncore_source *source = &plan->sources[i];

		if (source->group != group || source->attr.type != attr->type ||
		    source->attr.cpu != attr->cpu)
			continue;
		if (!memcmp(source->attr.config, attr->config, sizeof(attr->config)))
			return i;
		if (group)
			leader = source->leader;
	}
	*pmux_array_push(plan->sources, plan->nr_sources) = (struct pmux_uncore_source){
		.attr = *attr, .group = group, .leader = leader, .counter = plan->nr_counters,
	};
	return plan->nr_sources - 1;
}

static struct pmux_counter new_counter(const struct pmux_count_measure *measure, char *name)
{
	return (struct pmux_counter){
		.event = { .kind = PMUX_EVENT_UNCORE, .name = name, .user = true, .kernel = true },
		.support = PMUX_SUPPORTED,
		.uncore.measure = *measure,
	};
}

static size_t push_counter(struct pmux_stat_plan *plan, const struct pmux_counter *counter)
{
	*pmux_array_push(plan->counters, plan->nr_counters) = *counter;
	plan->nr_uncore_counters++;
	return plan->nr_counters - 1;
}

/* Takes @name. */
static size_t add_instance(struct pmux_stat_plan *plan, const struct pmux_uncore_event *bound,
			   const struct pmux_uncore_instance *instance, char *name, unsigned int group)
{
	struct pmux_counter counter = new_counter(&bound->measure, name);

	counter.uncore.pmu = instance->pmu->name;
	pmux_array_for_each(attr, instance->attrs, instance->nr_attrs)
		*pmux_array_push(counter.uncore.sources, counter.uncore.nr_sources) =
			add_source(plan, attr, group);
	return push_counter(plan, &counter);
}

static char *instance_name(const struct pmux_pmu *pmu, const struct pmux_spelling *spelling,
			   const struct pmux_event *event)
{
	const char *given = spelling->name ?: event->table_name;

	if (!given && spelling->ports)
		return pmux_format("%s/%s,ports=%s/", pmu->name, spelling->terms, spelling->ports);
	return pmux_format("%s/%s/", pmu->name, given ?: spelling->terms);
}

/* Returns the counter of the whole, which follows those of its parts. */
static size_t add_counters(struct pmux_stat_plan *plan, const struct pmux_uncore_event *bound,
			   const struct pmux_event *event, const char *typed)
{
	char *name = pmux_strdup(bound->spelling.name ?: typed);
	struct pmux_counter sum = new_counter(&bound->measure, name);

	if (bound->nr_instances == 1 && !bound->is_partial)
		return add_instance(plan, bound, bound->instances, name, event->group);
	pmux_array_for_each(instance, bound->instances, bound->nr_instances) {
		size_t added = add_instance(plan, bound, instance,
					    instance_name(instance->pmu, &bound->spelling, event),
					    event->group);
		struct pmux_uncore_count *part = &plan->counters[added].uncore;

		part->is_part = true;
		for (size_t i = 0; i < part->nr_sources; i++)
			*pmux_array_push(sum.uncore.sources, sum.uncore.nr_sources) = part->sources[i];
	}
	sum.uncore.nr_parts = bound->nr_instances;
	return push_counter(plan, &sum);
}

static int check_size(const struct pmux_stat_plan *plan)
{
	if (MAX(plan->nr_sources, plan->nr_uncore_counters) > PMUX_MAX_UNCORE_COUNTS)
		return pmux_fail(E2BIG, "too many uncore counts, over all instances: the limit is %d",
				 PMUX_MAX_UNCORE_COUNTS);
	return 0;
}

/* The kernel makes a group of the members on one PMU. Each must so join the first member's. */
static int check_group(const struct pmux_stat_plan *plan, const struct pmux_event *event,
		       size_t first_source)
{
	bool has_members = false, spans = false;

	for (size_t i = 0; event->group && i < plan->nr_sources; i++) {
		if (i < first_source)
			has_members |= plan->sources[i].group == event->group;
		else
			spans |= plan->sources[i].leader >= first_source;
	}
	if (has_members && spans)
		return pmux_fail(EINVAL, "'%s': " PMUX_GROUP_SPANS_PMUS, event->name);
	return 0;
}

int pmux_stat_plan_uncore_rows(struct pmux_stat_plan *plan, const struct pmux_event *event)
{
	size_t first = plan->nr_counters, first_source = plan->nr_sources;
	struct pmux_uncore_event bound;
	int ret = pmux_uncore_event_bind(plan->uncore, event->uncore, &bound);

	if (ret)
		pmux_error("'%s': %s", event->name, bound.last.error);
	else
		add_counters(plan, &bound, event, event->name);
	for (size_t i = first; i < plan->nr_counters; i++)
		pmux_stat_plan_row(plan, pmux_strdup(plan->counters[i].event.name), i);
	pmux_uncore_event_free(&bound);
	return ret ?: check_group(plan, event, first_source) ?: check_size(plan);
}

/*
 * Switching hundreds of events on and off takes long enough to matter: each is enabled for longer
 * than the run's elapsed time. A rate must be over the time that they really had.
 */
static size_t time_counter(struct pmux_stat_plan *plan)
{
	struct pmux_counter counter;

	for (size_t i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].uncore.is_time)
			return i;
	counter = new_counter(&(struct pmux_count_measure){ .unit = "ns" }, pmux_strdup("uncore_time"));
	counter.uncore.is_time = true;
	return push_counter(plan, &counter);
}

static size_t counter_for_operand(struct pmux_stat_plan *plan, const struct pmux_uncore_event *bound,
				  const struct pmux_event *event, const char *name)
{
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (pmux_counter_is_uncore(&plan->counters[i]) && !plan->counters[i].uncore.is_part &&
		    !strcmp(plan->counters[i].event.name, name))
			return i;
	return add_counters(plan, bound, event, name);
}

/*
 * Arm's formulas add up the traffic of every kind of node, and a mesh has only some. The events of
 * the others are 0, as long as the formula counts something besides the clock.
 */
static int bind_operands(const struct pmux_stat_plan *plan, const struct pmux_metric *metric,
			 const struct pmux_event *events, struct pmux_uncore_event *bound,
			 const char **cause)
{
	bool counts = false, lacks = false;

	for (size_t i = 0; i < metric->formula.nr_events; i++) {
		int ret;

		if (events[i].kind != PMUX_EVENT_UNCORE)
			continue;
		ret = pmux_uncore_event_bind(plan->uncore, events[i].uncore, &bound[i]);
		if (ret)
			*cause = bound[i].last.error;
		if (ret && ret != -ENXIO)
			return ret;
		lacks |= ret == -ENXIO;
		counts |= !ret && strcmp(events[i].uncore, PMUX_CMN_CYCLES) != 0;
	}
	return lacks && !counts ? -ENXIO : 0;
}

int pmux_stat_plan_uncore_formula(struct pmux_stat_plan *plan, struct pmux_metric *metric,
				  struct pmux_event *events, bool optional)
{
	size_t count = metric->formula.nr_events;
	struct pmux_uncore_event *bound = pmux_calloc(count, sizeof(*bound));
	char *lack = pmux_uncore_metric_lack(&plan->uncore->pmus, metric->info);
	const char *cause = lack;
	int ret = lack ? -ENODEV : bind_operands(plan, metric, events, bound, &cause);

	if (ret && (ret != -ENXIO || !optional))
		pmux_error("cannot work out %s: %s", metric->name, cause);
	for (size_t i = 0; i < count; i++) {
		if (!ret && pmux_event_is_duration(&events[i])) {
			events[i].kind = PMUX_EVENT_UNCORE;
			metric->counters[i] = time_counter(plan);
		} else if (!ret && events[i].kind == PMUX_EVENT_UNCORE) {
			metric->counters[i] = counter_for_operand(plan, &bound[i], &events[i],
								  metric->formula.events[i]);
		}
		pmux_uncore_event_free(&bound[i]);
	}
	free(bound);
	free(lack);
	return ret ?: check_size(plan);
}

static bool have_same_parts(const struct pmux_counter *a, const struct pmux_counter *b)
{
	if (a->uncore.nr_parts != b->uncore.nr_parts)
		return false;
	for (size_t back = 1; back <= a->uncore.nr_parts; back++)
		if ((a - back)->uncore.pmu != (b - back)->uncore.pmu)
			return false;
	return true;
}

/* A counter whose parts are those of all the metric's counters, or NULL. */
static const struct pmux_counter *common_parts(const struct pmux_stat_plan *plan,
					       const struct pmux_metric *metric)
{
	const struct pmux_counter *first = NULL;

	for (size_t i = 0; i < metric->formula.nr_events; i++) {
		const struct pmux_counter *counter = &plan->counters[metric->counters[i]];

		if (pmux_counter_is_sourceless(counter))
			continue;
		first = first ?: counter;
		if (!have_same_parts(first, counter))
			return NULL;
	}
	return first;
}

void pmux_stat_plan_uncore_instances(struct pmux_stat_plan *plan)
{
	struct pmux_metric whole = plan->metrics[plan->nr_metrics - 1];
	const struct pmux_counter *sum = common_parts(plan, &whole);

	for (size_t back = sum ? sum->uncore.nr_parts : 0; back; back--) {
		struct pmux_metric *part = &plan->metrics[plan->nr_metrics - 1];

		part->pmu = (sum - back)->uncore.pmu;
		part->name = pmux_format("%s/%s/", part->pmu, whole.name);
		part->counters = pmux_calloc(whole.formula.nr_events, sizeof(*part->counters));
		pmux_formula_parse(whole.info->formula, &part->formula);
		for (size_t i = 0; i < whole.formula.nr_events; i++) {
			part->counters[i] = whole.counters[i];
			if (!pmux_counter_is_sourceless(&plan->counters[whole.counters[i]]))
				part->counters[i] -= back;
		}
		*pmux_array_push(plan->metrics, plan->nr_metrics) = whole;
	}
}
