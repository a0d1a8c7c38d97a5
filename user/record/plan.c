// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "device/explain.h"
#include "device/explain_unit.h"
#include "events/names.h"
#include "events/spe_config.h"
#include "events/spe_terms.h"
#include "perfdata/notes.h"
#include "record/plan.h"
#include "record/plan_attrs.h"
#include "record/plan_sources.h"
#include "util/alloc.h"
#include "util/message.h"
#include "workload/processes.h"

#define BRANCH_FREQUENCY	100
#define WINDOW_FREQUENCY	2000		/* each sample then takes two interrupts */
#define RING_BYTES		(512U << 10)
#define RING_BYTES_DEEP		(2U << 20)	/* for samples with call chains or branch stacks */
#define STACKS_PER_RING		512		/* an eighth of a second at the default rate */
#define MAX_DEFAULT_RING_BYTES	(16U << 20)
#define SAMPLE_POP		0x4000
#define BOTH_LEVELS		(ARMPMU_X_LEVEL_USER | ARMPMU_X_LEVEL_KERNEL)
#define BRANCHES_BY_SPE		"arm_spe_0/branch_filter=1,jitter=1/"

struct planner {
	struct pmux_record_plan *plan;
	const struct pmux_record_opts *opts;
	const struct pmux_machine *machine;
	const struct pmux_cpus *cpus;
};

#define for_each_event(event, list) \
	for (struct pmux_event *event = (list)->events; (event) < (list)->events + (list)->count; \
	     (event)++)

#define for_each_online(cpu, planner)								\
	for (const struct pmux_cpu_info *cpu = (planner)->machine->cpus;			\
	     (cpu) < (planner)->machine->cpus + (planner)->machine->nr_cpus; (cpu)++)		\
		if (pmux_cpus_has((planner)->cpus, (cpu)->cpu))

static void set_levels(struct pmux_event *event, u32 levels)
{
	event->user = levels & ARMPMU_X_LEVEL_USER;
	event->kernel = levels & ARMPMU_X_LEVEL_KERNEL;
}

static bool has_rate(const struct pmux_event *event)
{
	return event->period || event->freq;
}

/* With windows, the telemetry file is for their metrics, and their own plan loads it. */
static int find_core_types(const struct planner *planner)
{
	const struct pmux_window_opts *windows = &planner->opts->windows;
	struct pmux_core_types *types = &planner->plan->core_types;

	pmux_core_types_add_machine(types, planner->machine, planner->cpus);
	if (!types->nr_types)
		return pmux_fail(ENODEV, "none of these CPUs is online");
	if (windows->telemetry && !pmux_window_opts_any(windows) &&
	    pmux_core_types_load(types, windows->telemetry))
		return -EIO;
	planner->plan->core = types->types->core;
	return 0;
}

static int parse_events(const struct planner *planner)
{
	const struct pmux_record_opts *opts = planner->opts;
	struct pmux_record_plan *plan = planner->plan;
	int ret = 0;

	for (size_t i = 0; i < opts->nr_event_strings && !ret; i++)
		ret = pmux_events_parse(opts->event_strings[i], plan->core, &plan->typed);
	if (!opts->nr_event_strings)
		ret = pmux_events_parse(opts->branches.perf_bits ? "branches" : "cycles",
					plan->core, &plan->typed);
	if (ret)
		return ret;
	for_each_event(event, &plan->typed) {
		if (pmux_event_is_duration(event))
			return pmux_fail(EINVAL, "'%s' is only for 'pmux stat'; to sample by time, use cpu-clock",
					 event->name);
		if (opts->only_levels && pmux_event_levels(event) == BOTH_LEVELS)
			set_levels(event, opts->only_levels);
		plan->levels |= pmux_event_levels(event);
	}
	return 0;
}

/* Replace the events by SPE's branch records, keeping only a period. */
static int take_branches_from_spe(const struct planner *planner, u32 types, u32 levels)
{
	struct pmux_record_plan *plan = planner->plan;
	u64 period = 0;
	int ret;

	for_each_event(event, &plan->typed) {
		if (event->kind == PMUX_EVENT_SPE)
			return pmux_fail(EINVAL, "with no BRBE, -b and -j need SPE for themselves; leave them out, and give '%s' branch_filter=1",
					 event->name);
		period = period ?: event->period;
	}
	pmux_events_free(&plan->typed);
	ret = pmux_events_parse(BRANCHES_BY_SPE, plan->core, &plan->typed);
	if (ret)
		return ret;
	plan->typed.events->period = period;
	set_levels(plan->typed.events, levels);
	plan->spe_branch_types = types;
	plan->levels = levels;
	return 0;
}

static int reject_branches(const struct pmux_cpu_info *cpu)
{
	struct pmux_explanation brbe, spe;
	const char *hint;

	brbe = pmux_explain_unit(ARMPMU_X_UNIT_BRBE, cpu->brbe_unavailable, (int)cpu->cpu);
	spe = pmux_explain_unit(ARMPMU_X_UNIT_SPE, cpu->spe_unavailable, (int)cpu->cpu);
	hint = cpu->brbe_unavailable == ARMPMU_X_REASON_MAY_TRAP ? brbe.hint : spe.hint;
	return pmux_fail(EOPNOTSUPP, "cannot record branches: neither BRBE nor SPE is usable\n"
			 "BRBE: %s\nSPE: %s%s%s", brbe.message, spe.message, *hint ? "\n" : "", hint);
}

static int plan_branches(const struct planner *planner)
{
	const struct pmux_branch_filter *filter = &planner->opts->branches;
	struct pmux_record_plan *plan = planner->plan;
	int levels = pmux_branch_filter_levels(filter, planner->machine, plan->levels);
	bool spe = false;
	u32 types;

	if (levels < 0)
		return levels;
	types = pmux_branch_filter_types(filter, levels);
	for_each_online(cpu, planner) {
		if (cpu->brbe_unavailable)
			continue;
		plan->session.branch_types = types;
		plan->session.branch_levels = levels;
		plan->levels |= levels;
		return 0;
	}
	for_each_online(cpu, planner) {
		if (!pmux_cpu_has_spe(cpu))
			continue;
		if (pmux_branch_filter_check_spe(filter, cpu))
			return -EOPNOTSUPP;
		spe = true;
	}
	return spe ? take_branches_from_spe(planner, types, levels) :
		     reject_branches(pmux_machine_first(planner->machine, planner->cpus));
}

static int plan_spe(const struct planner *planner, struct pmux_event *event)
{
	const struct pmux_record_opts *opts = planner->opts;
	struct pmux_record_plan *plan = planner->plan;
	int ret;

	if (plan->spe_name)
		return pmux_fail(EINVAL, "'%s': a CPU has one SPE, so it can be given only once; join the terms",
				 event->name);
	event->period = event->period ?: opts->period;
	ret = pmux_spe_config_of(event, planner->machine, planner->cpus,
				 pmux_target_busy_cpus(&opts->target), &plan->spe);
	if (ret)
		return ret;
	if (opts->physical_addresses)
		plan->spe.flags |= ARMPMU_X_SPE_PHYSICAL_ADDRESS;
	if (opts->spe_ring_bytes && plan->spe.ring_bytes)
		plan->spe.ring_bytes = opts->spe_ring_bytes;
	plan->session.spe_ring_may_shrink = !opts->spe_ring_bytes;
	plan->spe_name = event->name;
	plan->session.spe = &plan->spe;
	return 0;
}

/* The module checks PMCEID itself; only the tables know the events beyond it. */
static int check_support(const struct planner *planner, struct pmux_event *event)
{
	pmux_event_adapt(event, pmux_machine_first(planner->machine, planner->cpus)->pmceid);
	for_each_online(cpu, planner) {
		if (cpu->pmu_unavailable)
			return 0;
	}
	pmux_for_each_core_type(type, &planner->plan->core_types)
		if (pmux_core_type_support(type, event) != PMUX_UNSUPPORTED)
			return 0;
	return pmux_fail(EOPNOTSUPP,
			 "'%s' is not supported on this core (%s); 'pmux list' shows what is",
			 event->name, planner->plan->core->name);
}

static void add_event(struct pmux_record_plan *plan, const char *name, struct armpmu_x_event event)
{
	size_t index = plan->session.nr_events++;

	event.id = PMUX_ID_PMU(index);
	plan->events[index] = event;
	plan->names[index] = name;
}

static void add_typed_event(struct pmux_record_plan *plan, const struct pmux_event *event)
{
	add_event(plan, event->name, (struct armpmu_x_event){
		.number = event->code,
		.levels = pmux_event_levels(event),
		.flags = event->freq ? ARMPMU_X_EVENT_FREQUENCY :
			 event->period ? 0 : ARMPMU_X_EVENT_MEMBER,
		.period = event->freq ?: event->period,
	});
}

/* The sampled event that @event is read with: its group's, or else the list's first. Or NULL. */
static const struct pmux_event *leader_of(const struct pmux_event_list *list,
					  const struct pmux_event *event)
{
	const struct pmux_event *first = NULL;

	for_each_event(other, list) {
		if (other->kind != PMUX_EVENT_PMU || !has_rate(other))
			continue;
		if (event->group && other->group == event->group)
			return other;
		first = first ?: other;
	}
	return first;
}

/* With :S only the group's leader is sampled, whatever rates its members were given. */
static void take_rates_from_members(const struct pmux_event_list *list)
{
	const struct pmux_event *leader = NULL;

	for_each_event(event, list) {
		if (event->kind != PMUX_EVENT_PMU)
			continue;
		if (!leader || !event->group || event->group != leader->group) {
			leader = event;
		} else if (leader->sample_read) {
			event->period = 0;
			event->freq = 0;
		}
	}
}

/*
 * With no rate anywhere in the list, each lone event is sampled, and the first
 * of each group. A leader with :S is sampled in any case.
 */
static void give_default_rates(const struct planner *planner)
{
	const struct pmux_record_opts *opts = planner->opts;
	const struct pmux_event_list *list = &planner->plan->typed;
	bool for_branches = opts->branches.perf_bits && !opts->nr_event_strings;
	bool any_rate = leader_of(list, list->events);
	unsigned int group = 0;

	for_each_event(event, list) {
		if (event->kind != PMUX_EVENT_PMU || (event->group && event->group == group))
			continue;
		group = event->group;
		if (has_rate(event) || (any_rate && !event->sample_read))
			continue;
		event->period = opts->period;
		if (!event->period)
			event->freq = opts->frequency ?:
				      for_branches ? BRANCH_FREQUENCY :
				      pmux_window_opts_any(&opts->windows) ? WINDOW_FREQUENCY :
				      PMUX_DEFAULT_FREQUENCY;
	}
}

static int plan_pmu_events(const struct planner *planner)
{
	struct pmux_record_plan *plan = planner->plan;

	take_rates_from_members(&plan->typed);
	give_default_rates(planner);
	for_each_event(leader, &plan->typed) {
		if (leader->kind != PMUX_EVENT_PMU || !has_rate(leader))
			continue;
		if (leader->freq > ARMPMU_X_MAX_FREQUENCY)
			return pmux_fail(EINVAL, "'%s': %" PRIu64 " samples a second is over the limit of %d",
					 leader->name, leader->freq, ARMPMU_X_MAX_FREQUENCY);
		add_typed_event(plan, leader);
		for_each_event(member, &plan->typed)
			if (member->kind == PMUX_EVENT_PMU && !has_rate(member) &&
			    leader_of(&plan->typed, member) == leader)
				add_typed_event(plan, member);
	}
	plan->nr_user_events = plan->session.nr_events;
	return 0;
}

/* One group, so that their ratios hold even if they ran for only a part of the time. */
static void add_spe_counters(const struct planner *planner)
{
	for_each_online(cpu, planner) {
		if (cpu->pmu_unavailable || cpu->nr_counters < PMUX_SPE_COUNTERS)
			return;
	}
	for (unsigned int i = 0; i < PMUX_SPE_COUNTERS; i++)
		add_event(planner->plan, "SPE's own events", (struct armpmu_x_event){
			.number = SAMPLE_POP + i,
			.levels = BOTH_LEVELS,
			.flags = i ? ARMPMU_X_EVENT_MEMBER : ARMPMU_X_EVENT_YIELDS,
		});
}

static int check_spe_alone(const struct pmux_record_plan *plan, const struct pmux_record_opts *opts)
{
	if (plan->session.branch_types)
		return pmux_fail(EINVAL, "branch stacks come with a PMU event's samples; add one, or leave out -b and -j and give SPE branch_filter=1");
	if (plan->nr_sources && pmux_source_has_samples(plan->sources))
		return 0;
	if (opts->frequency && !plan->spe_branch_types)
		return pmux_fail(EINVAL, "-F does not apply: SPE has a period and no frequency; use --period");
	if (opts->call_chains)
		pmux_warn("-g and --call-graph have no effect: SPE records have no call chains");
	return 0;
}

static int plan_samples(struct pmux_session_plan *session, const struct pmux_record_opts *opts)
{
	u32 usual = opts->call_chains || session->branch_types ? RING_BYTES_DEEP : RING_BYTES;

	while (usual < STACKS_PER_RING * opts->stack_bytes && usual < MAX_DEFAULT_RING_BYTES)
		usual *= 2;
	session->ring_bytes = opts->ring_bytes ?: usual;
	session->ring_may_shrink = !opts->ring_bytes;
	session->stack_bytes = opts->stack_bytes;
	session->flags |= opts->call_chains ? ARMPMU_X_CONFIG_CALL_CHAINS : 0;
	if (session->stack_bytes > session->ring_bytes / 2)
		return pmux_fail(EINVAL, "a ring of %uK is too small for stacks of %u bytes; raise -m, or leave it out",
				 session->ring_bytes >> 10, session->stack_bytes);
	return 0;
}

static int plan_events(const struct planner *planner)
{
	const struct pmux_record_opts *opts = planner->opts;
	struct pmux_record_plan *plan = planner->plan;
	int ret;

	plan->events = pmux_calloc(plan->typed.count + PMUX_SPE_COUNTERS, sizeof(*plan->events));
	plan->names = pmux_calloc(plan->typed.count + PMUX_SPE_COUNTERS, sizeof(*plan->names));
	plan->session.events = plan->events;
	plan->session.names = plan->names;
	for_each_event(event, &plan->typed) {
		ret = event->kind == PMUX_EVENT_SPE ? plan_spe(planner, event) :
		      event->kind == PMUX_EVENT_PMU ? check_support(planner, event) : 0;
		if (ret)
			return ret;
	}
	ret = plan_pmu_events(planner) ?: pmux_record_plan_sources(plan, opts);
	if (ret)
		return ret;
	/* A session needs an event, if only to follow the target. This one counts nothing. */
	if (!plan->session.nr_events && !plan->spe_name)
		add_event(plan, "sw_incr", (struct armpmu_x_event){
			.levels = ARMPMU_X_LEVEL_USER, .flags = ARMPMU_X_EVENT_YIELDS,
		});
	if (opts->snapshot_at && plan->spe.ring_bytes && !(plan->spe.flags & ARMPMU_X_SPE_TIMESTAMPS))
		return pmux_fail(EINVAL, "--snapshot-at cuts SPE's records by their times; leave out ts_enable=0");
	if (plan->spe_name)
		add_spe_counters(planner);
	else if (opts->physical_addresses)
		return pmux_fail(EINVAL,
				 "only SPE records physical addresses; use 'pmux mem record -p'");
	if (!plan->nr_user_events)
		return check_spe_alone(plan, opts);
	return plan_samples(&plan->session, opts);
}

/* The options have no -e then, so the first event is cycles. */
static int plan_windows(const struct planner *planner)
{
	struct pmux_window_plan *windows = &planner->plan->windows;
	int ret = pmux_window_plan_make(windows, &planner->opts->windows, planner->machine,
					planner->cpus);

	windows->config.id = PMUX_ID_WINDOWS;
	planner->plan->session.windows = &windows->config;
	return ret;
}

int pmux_record_plan_make(struct pmux_record_plan *plan, const struct pmux_record_opts *opts,
			  const struct pmux_machine *machine)
{
	const struct pmux_cpus *cpus = &opts->target.cpus;
	const struct planner planner = { plan, opts, machine, cpus };
	int ret;

	*plan = (struct pmux_record_plan){ .session = pmux_target_session_plan(&opts->target) };
	ret = pmux_cpus_present(&plan->present) ?: find_core_types(&planner) ?: parse_events(&planner);
	if (!ret && opts->branches.perf_bits)
		ret = plan_branches(&planner);
	ret = ret ?: plan_events(&planner);
	if (!ret && pmux_window_opts_any(&opts->windows))
		ret = plan_windows(&planner);
	if (!ret)
		pmux_record_plan_header(plan, opts, machine);
	return ret;
}

void pmux_record_plan_free(struct pmux_record_plan *plan)
{
	pmux_events_free(&plan->typed);
	pmux_core_types_free(&plan->core_types);
	pmux_window_plan_free(&plan->windows);
	free(plan->header_events);
	free(plan->events);
	free(plan->names);
	free(plan->sources);
	free(plan->session.cgroups);
	*plan = (struct pmux_record_plan){};
}
