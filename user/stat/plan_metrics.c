// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "stat/counters.h"
#include "stat/plan_metrics.h"
#include "stat/plan_uncore.h"
#include "uncore/metrics.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

struct metric_planner {
	struct pmux_stat_plan *plan;
	struct pmux_stat_request request;
	const char *levels;		/* ":u", ":k" or "" */
	struct pmux_event_list *sets;
	bool in_group;			/* leave out a metric of nodes that the mesh lacks */
};

/* Counts of unlike cores are added, which is right only for a formula that they share. */
static int check_shared(const struct pmux_stat_plan *plan, const struct pmux_metric_info *info)
{
	pmux_for_each_core_type(core_type, plan->core_types) {
		const struct pmux_metric_info *theirs = pmux_core_metric(core_type->core,
									 info->name);
		char *cpus;

		if (theirs && !strcmp(theirs->formula, info->formula))
			continue;
		cpus = pmux_cpus_format(&plan->core_types->types->cpus);
		pmux_error("%s is not the same on %s and %s: choose CPUs of one kind, as in -c %s",
			   info->name, pmux_stat_plan_core(plan)->name, core_type->core->name,
			   cpus);
		free(cpus);
		return -EINVAL;
	}
	return 0;
}

static int cannot_work_out(const struct pmux_metric *metric)
{
	return pmux_fail(EINVAL, "cannot work out %s = %s", metric->info->name, metric->info->formula);
}

static int only_for_stat(const char *name)
{
	return pmux_fail(EINVAL, "%s covers the whole machine, so no function has a share of it; use 'pmux stat -M %s'",
			 name, name);
}

static int place_events(struct metric_planner *planner, struct pmux_metric *metric)
{
	const struct pmux_core *core = pmux_stat_plan_core(planner->plan);
	size_t count = metric->formula.nr_events;
	struct pmux_event *events = pmux_calloc(count, sizeof(*events));
	int ret = 0;

	for (size_t i = 0; !ret && i < count; i++) {
		ret = pmux_event_resolve(metric->formula.events[i], core, &events[i]);
		pmux_stat_request_levels(&planner->request, &events[i]);
		metric->is_uncore |= events[i].kind == PMUX_EVENT_UNCORE;
	}
	metric->counters = pmux_calloc(count, sizeof(*metric->counters));
	if (ret)
		ret = cannot_work_out(metric);
	else if (metric->is_uncore && !planner->request.uncore)
		ret = only_for_stat(metric->info->name);
	else if (metric->is_uncore && *planner->levels)
		ret = pmux_fail(EINVAL, "'%s': " PMUX_UNCORE_HAS_NO_LEVELS, metric->name);
	else if (metric->is_uncore)
		ret = pmux_stat_plan_uncore_formula(planner->plan, metric, events, planner->in_group);
	if (!ret)
		pmux_stat_plan_formula(planner->plan, metric->name, events, count,
				       metric->counters);
	free(events);
	return ret;
}

static bool is_planned(const struct pmux_stat_plan *plan, const char *name)
{
	for (size_t i = 0; i < plan->nr_metrics; i++)
		if (!strcasecmp(plan->metrics[i].name, name))
			return true;
	return false;
}

/* 1 if it was there already. */
static int add_metric(struct metric_planner *planner, const char *name, unsigned int level)
{
	struct pmux_stat_plan *plan = planner->plan;
	char *shown = pmux_format("%s%s", name, planner->levels);
	const struct pmux_metric_info *info = pmux_core_metric(pmux_stat_plan_core(plan), name);
	struct pmux_metric metric = { .name = shown, .info = info, .level = level };
	int ret;

	if (is_planned(plan, shown)) {
		free(shown);
		return 1;
	}
	ret = pmux_formula_parse(info->formula, &metric.formula) ? cannot_work_out(&metric) :
								   place_events(planner, &metric);
	if (ret) {
		pmux_metric_free(&metric);
		return ret;
	}
	*pmux_array_push(plan->metrics, plan->nr_metrics) = metric;
	if (metric.is_uncore && !level)
		pmux_stat_plan_uncore_instances(plan);
	if (plan->nr_counters - plan->nr_uncore_counters > PMUX_MAX_EVENTS)
		return pmux_fail(E2BIG, "too many metrics: they need over %d counts",
				 PMUX_MAX_EVENTS);
	return check_shared(plan, info);
}

static int add_set_events(struct metric_planner *planner, const char *list)
{
	char name[PMUX_MAX_NAME + 1];
	int ret = 0;

	while (!ret && pmux_list_next(&list, name)) {
		char *text = pmux_format("%s%s", name, planner->levels);

		ret = pmux_events_parse(text, pmux_stat_plan_core(planner->plan), planner->sets);
		free(text);
	}
	return ret;
}

static int add_group(struct metric_planner *planner, const struct pmux_group_info *group)
{
	const char *list = group->metrics;
	char name[PMUX_MAX_NAME + 1];
	bool has_any = false;

	planner->in_group = true;
	while (pmux_list_next(&list, name)) {
		int ret = add_metric(planner, name, 0);

		if (ret < 0 && ret != -ENXIO)
			return ret;
		has_any |= ret >= 0;
	}
	planner->in_group = false;
	/* With nothing left, the first metric says why. */
	list = group->metrics;
	if (!has_any && pmux_list_next(&list, name))
		return add_metric(planner, name, 0);
	return add_set_events(planner, group->events);
}

static int add_named(struct metric_planner *planner, const char *name)
{
	const struct pmux_core *core = pmux_stat_plan_core(planner->plan);
	const struct pmux_group_info *group = pmux_core_group(core, name);
	struct pmux_suggest suggest = { .typed = name };
	struct pmux_event event = {};

	if (pmux_core_metric(core, name))
		return add_metric(planner, name, 0);
	if (group)
		return add_group(planner, group);
	if (pmux_uncore_metric_is_named(name))
		return only_for_stat(name);
	if (!pmux_event_resolve(name, core, &event))
		return pmux_fail(ENOENT, "'%s' is an event, not a metric; use -e %s", name, name);
	if (!strncasecmp(name, "TopdownL", 8) && name[8] >= '2' && name[8] <= '9')
		return pmux_fail(ENOENT, "for perf's '%s', write --topdown --td-level %c", name,
				 name[8]);
	pmux_metric_suggest(core, &suggest);
	return pmux_fail(ENOENT, "'%s' is not a metric or group of this core (%s).%s %s", name,
			 core->name, pmux_suggest_text(&suggest), "'pmux list' shows them all.");
}

static int add_typed(struct metric_planner planner, char *typed)
{
	char *levels = strchr(typed, ':');

	if (levels) {
		bool user = !strcasecmp(levels, ":u");

		if (!user && strcasecmp(levels, ":k") != 0)
			return pmux_fail(EINVAL, "'%s': a metric takes only :u or :k", typed);
		planner.levels = user ? ":u" : ":k";
		planner.request.no_user = !user;
		planner.request.no_kernel = user;
		*levels = '\0';
	}
	return add_named(&planner, typed);
}

int pmux_stat_plan_metrics(struct pmux_stat_plan *plan, const struct pmux_stat_request *request,
			   const char *names, struct pmux_event_list *sets)
{
	struct metric_planner planner = { plan, *request, "", sets, false };
	char *copy = pmux_strdup(names), *rest = copy;
	char *name = pmux_text_next_word(&rest);
	int ret = name ? 0 : pmux_fail(EINVAL, "-m needs a metric; 'pmux list' shows them all");

	for (; name && ret >= 0; name = pmux_text_next_word(&rest))
		ret = add_typed(planner, name);
	free(copy);
	return MIN(ret, 0);
}

static int add_tree(struct metric_planner *planner, const char *list, unsigned int level)
{
	const struct pmux_core *core = pmux_stat_plan_core(planner->plan);
	char name[PMUX_MAX_NAME + 1];

	while (level <= planner->request.topdown_levels && pmux_list_next(&list, name)) {
		const struct pmux_metric_info *node = pmux_core_metric(core, name);
		/* A node that is there already is passed over: a file's tree may loop. */
		int ret = node ? add_metric(planner, name, level) : 1;

		if (!ret)
			ret = add_tree(planner, node->next, level + 1);
		if (ret < 0)
			return ret;
	}
	return 0;
}

int pmux_stat_plan_topdown(struct pmux_stat_plan *plan, const struct pmux_stat_request *request)
{
	struct metric_planner planner = { plan, *request, "", NULL, false };

	return add_tree(&planner, pmux_stat_plan_core(plan)->topdown, 1);
}
