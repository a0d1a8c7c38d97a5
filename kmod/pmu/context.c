// SPDX-License-Identifier: GPL-2.0-only
/* Creating a context's groups, and getting counters for them. */
#include <linux/err.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core/error.h"
#include "pmu/alloc.h"
#include "pmu/context.h"
#include "pmu/overflow.h"

static int create_groups(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_context *context = pmu->context;
	const struct armpmu_x_session_config *config = context->config;
	int node = cpu_to_node(context->cpu->id);
	struct armpmu_x_group *group = NULL;

	pmu->events = kvzalloc_node(config->nr_events * sizeof(*pmu->events), GFP_KERNEL_ACCOUNT,
				    node);
	pmu->groups = kvzalloc_node(config->nr_groups * sizeof(*pmu->groups), GFP_KERNEL_ACCOUNT,
				    node);
	if (!pmu->events || !pmu->groups)
		return -ENOMEM;

	for (u32 i = 0; i < config->nr_events; i++) {
		const struct armpmu_x_event *attr = &config->events[i];

		if (!(attr->flags & ARMPMU_X_EVENT_MEMBER)) {
			group = &pmu->groups[pmu->nr_groups++];
			group->context = context;
			group->events = &pmu->events[i];
			group->index = i;
			group->yields = attr->flags & ARMPMU_X_EVENT_YIELDS;
			INIT_LIST_HEAD(&group->link);
		}
		if (attr->period) {
			group->sampler = armpmu_x_sampler_create(pmu, group, attr);
			if (!group->sampler)
				return -ENOMEM;
		}
		group->nr_events++;
		pmu->events[i].enabled_type = armpmu_x_type_of(attr->number, attr->levels);
		pmu->events[i].disabled_type = armpmu_x_type_of(attr->number, 0);
	}
	return 0;
}

int armpmu_x_pmu_context_init(struct armpmu_x_pmu_context *pmu, struct armpmu_x_context *context)
{
	pmu->context = context;
	pmu->pmu_cpu = armpmu_x_pmu_cpu(context->cpu);
	armpmu_x_brbe_init(&pmu->brbe, context);
	return armpmu_x_ring_init(&pmu->ring, context->config->ring_bytes, context->cpu->id,
				  armpmu_x_control(context), &context->wakeup) ?: create_groups(pmu);
}

void armpmu_x_pmu_context_destroy(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, pmu)
		kfree(group->sampler);
	kvfree(pmu->groups);
	kvfree(pmu->events);
	armpmu_x_brbe_destroy(&pmu->brbe);
	armpmu_x_ring_destroy(&pmu->ring);
}

/* The cycle counter does not freeze BRBE, so it must not be the one that is sampled. */
static bool avoids_cycle_counter(const struct armpmu_x_group *group)
{
	return group->sampler && group->sampler->attr->number == ARMPMU_X_EVENT_CYCLES &&
	       group->context->config->branch_types &&
	       !armpmu_x_brbe_unavailable_reason(&group->context->cpu->caps);
}

/* Work out which of a group's events this core supports, and the counters that they need. */
static void fit_to_core(struct armpmu_x_group *group)
{
	const struct armpmu_x_event *attr = &group->context->config->events[group->index];
	const struct armpmu_x_cpu *cpu = group->context->cpu;
	struct armpmu_x_pmu_event *event;
	bool possible = !group->sampler || armpmu_x_caps_has_event(&cpu->caps, attr->number);

	memset(group->needs, 0, sizeof(group->needs));
	armpmu_x_for_each_group_event(event, group) {
		event->kind = armpmu_x_kind_of(cpu, attr->number);
		if (event == group->events && avoids_cycle_counter(group) &&
		    armpmu_x_pmu_is_direct())
			event->kind = ARMPMU_X_KIND_GENERAL;
		event->flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
		if (possible && armpmu_x_caps_has_event(&cpu->caps, attr->number))
			group->needs[event->kind]++;
		else
			event->flags |= ARMPMU_X_COUNT_UNSUPPORTED;
		attr++;
	}
}

/*
 * Whether @group fits on the PMU beside the @pinned counters. A sampled group is then
 * added to those. The first event of each fixed kind uses its fixed counter, not a
 * general one.
 */
static bool fits(const struct armpmu_x_group *group, u32 pinned[ARMPMU_X_NR_KINDS])
{
	u32 general = 0;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		u32 needed = pinned[kind] + group->needs[kind];

		general += kind == ARMPMU_X_KIND_GENERAL || !needed ? needed : needed - 1;
		if (group->sampler)
			pinned[kind] = needed;
	}
	return general <= group->context->cpu->caps.nr_counters;
}

/* Sampled groups must all fit at once. Each counted group must fit in what they leave. */
static int check_sizes(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err)
{
	u32 pinned[ARMPMU_X_NR_KINDS] = {};
	struct armpmu_x_group *group;

	for (int sampled = 1; sampled >= 0; sampled--) {
		armpmu_x_for_each_group(group, pmu) {
			if (!!group->sampler != sampled || group->yields || fits(group, pinned))
				continue;
			err->index = group->index;
			return armpmu_x_refuse(err, ARMPMU_X_REASON_GROUP_TOO_BIG,
					       pmu->context->cpu->caps.nr_counters);
		}
	}
	return 0;
}

static int pin(struct armpmu_x_pmu_context *pmu, enum armpmu_x_kind kind,
	       struct armpmu_x_counter **result)
{
	struct armpmu_x_counter *counter = armpmu_x_alloc_pinned(pmu->pmu_cpu, kind);

	if (IS_ERR(counter))
		return PTR_ERR(counter);
	*result = counter;
	pmu->brbe.counter = counter;
	return 0;
}

/* Get the counters that a sampled group keeps until it is detached. */
static int pin_group(struct armpmu_x_pmu_context *pmu, struct armpmu_x_group *group)
{
	struct armpmu_x_pmu_event *event;
	int ret = 0;

	/* The kernel's driver gives the cycle counter to the first lease of cycles. */
	if (avoids_cycle_counter(group) && !armpmu_x_pmu_is_direct() && !pmu->brbe.decoy)
		ret = pin(pmu, ARMPMU_X_KIND_CYCLES, &pmu->brbe.decoy);
	armpmu_x_for_each_group_event(event, group) {
		if (!ret && armpmu_x_pmu_event_is_supported(event))
			ret = pin(pmu, event->kind, &event->pinned);
	}
	return ret;
}

static void unpin(struct armpmu_x_counter **counter)
{
	if (*counter)
		armpmu_x_counter_put(*counter);
	*counter = NULL;
}

/* Counted groups join the rotation list. Sampled ones go straight onto their counters. */
static void attach_local(void *argument)
{
	struct armpmu_x_pmu_context *pmu = argument;
	struct armpmu_x_pmu_event *event;
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, pmu) {
		if (!group->sampler) {
			list_add_tail(&group->link, &pmu->pmu_cpu->mux.groups);
		} else if (group->events->pinned) {
			armpmu_x_for_each_group_event(event, group)
				event->counter = event->pinned;
			armpmu_x_group_sched_in(group, sched_clock());
			armpmu_x_sampler_begin(group->sampler);
		}
	}
}

static void detach_local(void *argument)
{
	struct armpmu_x_pmu_context *pmu = argument;
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, pmu) {
		if (group->scheduled && group->sampler)
			armpmu_x_sampler_end(group->sampler);
		if (group->scheduled)
			armpmu_x_group_sched_out(group, sched_clock());
		list_del_init(&group->link);
	}
}

/* No counter was free: name the likeliest owner. A session that samples never gives one up. */
static int refuse_busy(const struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err)
{
	const struct armpmu_x_context *other, *owner = NULL;

	armpmu_x_assert_hw_locked();
	list_for_each_entry(other, &cpu->contexts, link) {
		if (other->config->nr_events && (!owner || other->config->samples))
			owner = other;
	}
	if (owner)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION, owner->session_id);
	return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
}

int armpmu_x_pmu_attach(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err)
{
	struct armpmu_x_cpu *cpu = pmu->context->cpu;
	enum armpmu_x_reason reason = armpmu_x_pmu->unavailable_reason(cpu);
	struct armpmu_x_group *group;
	int ret;

	armpmu_x_assert_hw_locked();
	armpmu_x_for_each_group(group, pmu)
		fit_to_core(group);
	/* A CPU with no PMU is no error: its events are reported as unsupported. */
	if (reason == ARMPMU_X_REASON_ABSENT)
		return 0;
	if (reason)
		return armpmu_x_refuse(err, reason, 0);
	if (cpu->raw_units & ARMPMU_X_UNIT_PMU)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);

	ret = check_sizes(pmu, err);
	armpmu_x_for_each_group(group, pmu) {
		if (!ret && group->sampler)
			ret = pin_group(pmu, group);
	}
	if (!ret) {
		armpmu_x_on_cpu(cpu, attach_local, pmu);
		ret = armpmu_x_alloc_balance(pmu->pmu_cpu);
	}
	return ret == -EBUSY ? refuse_busy(cpu, err) : ret;
}

void armpmu_x_pmu_detach(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_pmu_event *event;
	struct armpmu_x_group *group;

	armpmu_x_assert_hw_locked();
	armpmu_x_on_cpu(pmu->context->cpu, detach_local, pmu);
	armpmu_x_for_each_group(group, pmu) {
		if (group->sampler)
			armpmu_x_sampler_quiesce(group->sampler);
		armpmu_x_for_each_group_event(event, group)
			unpin(&event->pinned);
	}
	unpin(&pmu->brbe.decoy);
	pmu->brbe.counter = NULL;
	/* This cannot fail: the remaining groups already have the counters that they need. */
	armpmu_x_alloc_balance(pmu->pmu_cpu);
}
