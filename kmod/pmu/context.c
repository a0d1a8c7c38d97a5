// SPDX-License-Identifier: GPL-2.0-only
/* Creating a context's groups, and getting counters for them. */
#include <linux/err.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core/error.h"
#include "pmu/alloc.h"
#include "pmu/context.h"
#include "pmu/overflow.h"
#include "pmu/window.h"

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
		pmu->events[i].user_only = attr->levels == ARMPMU_X_LEVEL_USER;
	}
	return 0;
}

int armpmu_x_pmu_context_init(struct armpmu_x_pmu_context *pmu, struct armpmu_x_context *context)
{
	pmu->context = context;
	pmu->pmu_cpu = armpmu_x_pmu_cpu(context->cpu);
	armpmu_x_brbe_init(&pmu->brbe, context);
	if (context->config->window_events) {
		pmu->windows = armpmu_x_windows_create(pmu);
		if (!pmu->windows)
			return -ENOMEM;
	}
	return armpmu_x_ring_init(&pmu->ring, context->config->ring_bytes, context->cpu->id,
				  armpmu_x_control(context), &context->wakeup) ?: create_groups(pmu);
}

void armpmu_x_pmu_context_destroy(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, pmu)
		kfree(group->sampler);
	kfree(pmu->windows);
	kvfree(pmu->groups);
	kvfree(pmu->events);
	armpmu_x_brbe_destroy(&pmu->brbe);
	armpmu_x_ring_destroy(&pmu->ring);
}

/*
 * The cycle counter does not freeze BRBE, so it must not be the one that is sampled. And on
 * a core with threads it also counts while this thread waits in WFI, unlike a general counter.
 */
static bool avoids_cycle_counter(const struct armpmu_x_group *group,
				 const struct armpmu_x_event *attr)
{
	const struct armpmu_x_context *context = group->context;

	if (attr->number != ARMPMU_X_EVENT_CYCLES)
		return false;
	return armpmu_x_is_thread(context->cpu->id) ||
	       (attr->period && context->config->branch_types &&
		!armpmu_x_brbe_unavailable_reason(&context->cpu->caps));
}

/* Work out which of a group's events this core supports, and the counters that they need. */
static void fit_to_core(struct armpmu_x_pmu_context *pmu, struct armpmu_x_group *group)
{
	const struct armpmu_x_event *attr = &group->context->config->events[group->index];
	const struct armpmu_x_cpu *cpu = group->context->cpu;
	struct armpmu_x_pmu_event *event;
	bool possible = !group->sampler || armpmu_x_caps_has_event(&cpu->caps, attr->number);

	memset(group->needs, 0, sizeof(group->needs));
	armpmu_x_for_each_group_event(event, group) {
		event->kind = armpmu_x_kind_of(cpu, attr->number);
		/* The kernel's driver gives the cycle counter to the first lease of cycles. */
		if (avoids_cycle_counter(group, attr) && armpmu_x_pmu_is_direct())
			event->kind = ARMPMU_X_KIND_GENERAL;
		else if (avoids_cycle_counter(group, attr))
			pmu->needs_decoy = true;
		event->flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
		if (possible && armpmu_x_caps_has_event(&cpu->caps, attr->number))
			group->needs[event->kind]++;
		else
			event->flags |= ARMPMU_X_COUNT_UNSUPPORTED;
		attr++;
	}
}

/* Whether @group fits on the PMU beside the @pinned counters. A sampled group then joins those. */
static bool fits(const struct armpmu_x_group *group, u32 pinned[ARMPMU_X_NR_KINDS])
{
	u32 needed[ARMPMU_X_NR_KINDS];

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		needed[kind] = pinned[kind] + group->needs[kind];
		if (group->sampler)
			pinned[kind] = needed[kind];
	}
	return armpmu_x_kinds_fit(group->context->cpu, needed);
}

/* Sampled groups must all fit at once. Each counted group must fit in what they leave. */
static int check_sizes(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err)
{
	u32 pinned[ARMPMU_X_NR_KINDS] = { [ARMPMU_X_KIND_CYCLES] = pmu->needs_decoy };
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

int armpmu_x_pmu_prepare(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err)
{
	struct armpmu_x_cpu *cpu = pmu->context->cpu;
	enum armpmu_x_reason reason = armpmu_x_pmu->unavailable_reason(cpu);
	struct armpmu_x_group *group;
	int ret;

	armpmu_x_assert_hw_locked();
	pmu->needs_decoy = false;
	armpmu_x_for_each_group(group, pmu)
		fit_to_core(pmu, group);
	/* A CPU with no PMU is no error: its events are reported as unsupported. */
	if (reason == ARMPMU_X_REASON_ABSENT)
		return 0;
	if (reason)
		return armpmu_x_refuse(err, reason, 0);
	if (cpu->raw_units & ARMPMU_X_UNIT_PMU)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);
	ret = check_sizes(pmu, err) ?: armpmu_x_pmu->get(cpu, err);
	if (!ret)
		pmu->context->units |= ARMPMU_X_UNIT_PMU;
	return ret;
}

static int pin(struct armpmu_x_pmu_cpu *pmu_cpu, enum armpmu_x_kind kind,
	       struct armpmu_x_counter **result)
{
	struct armpmu_x_counter *counter = armpmu_x_alloc_pinned(pmu_cpu, kind);

	if (IS_ERR(counter))
		return PTR_ERR(counter);
	*result = counter;
	return 0;
}

static void unpin(struct armpmu_x_counter **counter)
{
	if (*counter)
		armpmu_x_counter_put(*counter);
	*counter = NULL;
}

/* A sampled group goes straight onto counters that it keeps until it is detached. */
static int attach_sampled(struct armpmu_x_pmu_context *pmu, struct armpmu_x_group *group)
{
	struct armpmu_x_pmu_event *event;
	int ret = 0;

	armpmu_x_for_each_group_event(event, group) {
		if (!ret && armpmu_x_pmu_event_is_supported(event))
			ret = pin(pmu->pmu_cpu, event->kind, &event->pinned);
	}
	if (ret || !group->events->pinned)
		return ret;
	pmu->brbe.counter = group->events->pinned;
	armpmu_x_for_each_group_event(event, group)
		event->counter = event->pinned;
	armpmu_x_group_sched_in(group, sched_clock());
	armpmu_x_sampler_begin(group->sampler);
	return 0;
}

/* No counter was free: name the likeliest owner. A session that samples never gives one up. */
static int refuse_busy(const struct armpmu_x_context *context, struct armpmu_x_refusal *err)
{
	const struct armpmu_x_context *other, *owner = NULL;

	list_for_each_entry(other, &context->cpu->contexts, link) {
		if (other->config->nr_events && (!owner || other->config->samples))
			owner = other;
	}
	if (owner)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION, owner->session_id);
	return armpmu_x_refuse(err, ARMPMU_X_REASON_GROUP_TOO_BIG, context->cpu->caps.nr_counters);
}

int armpmu_x_pmu_attach(struct armpmu_x_pmu_context *pmu, struct armpmu_x_refusal *err)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = pmu->pmu_cpu;
	struct armpmu_x_group *group;
	int ret = 0;

	lockdep_assert_irqs_disabled();
	if (pmu->needs_decoy && !pmu_cpu->decoy_users++)
		ret = pin(pmu_cpu, ARMPMU_X_KIND_CYCLES, &pmu_cpu->decoy);
	armpmu_x_for_each_group(group, pmu) {
		if (!ret && group->sampler)
			ret = attach_sampled(pmu, group);
	}
	if (!ret && pmu->windows && pmu->events->counter)
		ret = armpmu_x_windows_attach(pmu->windows);
	armpmu_x_for_each_group(group, pmu) {
		if (!ret && !group->sampler)
			list_add_tail(&group->link, &pmu_cpu->mux.groups);
	}
	return ret || armpmu_x_alloc_balance(pmu_cpu) ? refuse_busy(pmu->context, err) : 0;
}

void armpmu_x_pmu_detach(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_pmu_event *event;
	struct armpmu_x_group *group;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_group(group, pmu) {
		if (group->scheduled && group->sampler)
			armpmu_x_sampler_end(group->sampler);
		if (group->scheduled)
			armpmu_x_group_sched_out(group, sched_clock());
		list_del_init(&group->link);
		armpmu_x_for_each_group_event(event, group)
			unpin(&event->pinned);
	}
	if (pmu->windows)
		armpmu_x_windows_detach(pmu->windows);
	if (pmu->needs_decoy && !--pmu->pmu_cpu->decoy_users)
		unpin(&pmu->pmu_cpu->decoy);
	pmu->brbe.counter = NULL;
	/* This cannot fail: the remaining groups already have the counters that they need. */
	armpmu_x_alloc_balance(pmu->pmu_cpu);
}

void armpmu_x_pmu_finish(struct armpmu_x_pmu_context *pmu)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, pmu) {
		if (group->sampler)
			armpmu_x_sampler_quiesce(group->sampler);
	}
	armpmu_x_pmu->put(pmu->context->cpu);
}
