// SPDX-License-Identifier: GPL-2.0-only
/* Making a context's groups, and getting them their counters. */
#include <linux/err.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core/error.h"
#include "pmu/overflow.h"

static u32 index_of(const struct armpmu_x_group *group)
{
	return group->members - group->context->members;
}

int armpmu_x_groups_create(struct armpmu_x_context *context)
{
	const struct armpmu_x_request *request = &context->session->request;
	int node = cpu_to_node(context->cpu->id);
	struct armpmu_x_group *group = NULL;

	context->members = kvzalloc_node(request->nr_events * sizeof(*context->members),
					 GFP_KERNEL_ACCOUNT, node);
	context->groups = kvzalloc_node(request->nr_groups * sizeof(*context->groups),
					GFP_KERNEL_ACCOUNT, node);
	if (!context->members || !context->groups)
		return -ENOMEM;

	for (u32 i = 0; i < request->nr_events; i++) {
		const struct armpmu_x_event *event = &request->events[i];

		if (!(event->flags & ARMPMU_X_EVENT_MEMBER)) {
			group = &context->groups[context->nr_groups++];
			group->context = context;
			group->members = &context->members[i];
			group->yields = event->flags & ARMPMU_X_EVENT_YIELDS;
			INIT_LIST_HEAD(&group->link);
		}
		if (event->period) {
			group->sampler = armpmu_x_sampler_create(group, event);
			if (!group->sampler)
				return -ENOMEM;
		}
		group->nr_members++;
		context->members[i].open_type = armpmu_x_type_of(event->number, event->levels);
		context->members[i].shut_type = armpmu_x_type_of(event->number, 0);
	}
	return 0;
}

void armpmu_x_groups_destroy(struct armpmu_x_context *context)
{
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, context)
		kfree(group->sampler);
	kvfree(context->groups);
	kvfree(context->members);
}

/* The cycle counter does not freeze BRBE, so it must not be the one that is sampled. */
static bool avoids_cycle_counter(const struct armpmu_x_group *group)
{
	return group->sampler && group->sampler->event->number == ARMPMU_X_EVENT_CYCLES &&
	       group->context->session->request.branch_types &&
	       !armpmu_x_caps_brbe_block(&group->context->cpu->caps);
}

static void fit_to_core(struct armpmu_x_group *group)
{
	const struct armpmu_x_event *event = &group->context->session->request.events[index_of(group)];
	const struct armpmu_x_cpu *cpu = group->context->cpu;
	struct armpmu_x_member *member;
	bool possible = !group->sampler || armpmu_x_caps_has_event(&cpu->caps, event->number);

	memset(group->needs, 0, sizeof(group->needs));
	armpmu_x_for_each_member(member, group) {
		member->kind = armpmu_x_kind_of(cpu, event->number);
		if (member == group->members && avoids_cycle_counter(group) &&
		    armpmu_x_pmu_is_direct())
			member->kind = ARMPMU_X_KIND_GENERAL;
		member->flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
		if (possible && armpmu_x_caps_has_event(&cpu->caps, event->number))
			group->needs[member->kind]++;
		else
			member->flags |= ARMPMU_X_COUNT_UNSUPPORTED;
		event++;
	}
}

/* Whether @group fits beside the @pinned counters; a sampled one then adds to them. */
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

static int check_sizes(struct armpmu_x_context *context, struct armpmu_x_refusal *why)
{
	u32 pinned[ARMPMU_X_NR_KINDS] = {};
	struct armpmu_x_group *group;

	for (int sampled = 1; sampled >= 0; sampled--) {
		armpmu_x_for_each_group(group, context) {
			if (!!group->sampler != sampled || group->yields || fits(group, pinned))
				continue;
			why->index = index_of(group);
			return armpmu_x_refuse(why, ARMPMU_X_REASON_GROUP_TOO_BIG,
					       context->cpu->caps.nr_counters);
		}
	}
	return 0;
}

static int pin(struct armpmu_x_context *context, enum armpmu_x_kind kind,
	       struct armpmu_x_counter **result)
{
	struct armpmu_x_counter *counter = armpmu_x_pool_pin(context->cpu, kind);

	if (IS_ERR(counter))
		return PTR_ERR(counter);
	*result = counter;
	context->brbe.counter = counter;
	return 0;
}

static int pin_group(struct armpmu_x_group *group)
{
	struct armpmu_x_context *context = group->context;
	struct armpmu_x_member *member;
	int ret = 0;

	if (avoids_cycle_counter(group) && !armpmu_x_pmu_is_direct() && !context->brbe.decoy)
		ret = pin(context, ARMPMU_X_KIND_CYCLES, &context->brbe.decoy);
	armpmu_x_for_each_member(member, group) {
		if (!ret && armpmu_x_member_counts(member))
			ret = pin(context, member->kind, &member->pinned);
	}
	return ret;
}

static void unpin(struct armpmu_x_counter **counter)
{
	if (*counter)
		armpmu_x_counter_put(*counter);
	*counter = NULL;
}

static void join_here(void *argument)
{
	struct armpmu_x_context *context = argument;
	struct armpmu_x_member *member;
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, context) {
		if (!group->sampler) {
			list_add_tail(&group->link, &context->cpu->schedule.groups);
		} else if (group->members->pinned) {
			armpmu_x_for_each_member(member, group)
				member->counter = member->pinned;
			armpmu_x_group_place(group, sched_clock());
			armpmu_x_sampler_begin(group->sampler);
		}
	}
}

static void leave_here(void *argument)
{
	struct armpmu_x_context *context = argument;
	struct armpmu_x_group *group;

	armpmu_x_for_each_group(group, context) {
		if (group->placed && group->sampler)
			armpmu_x_sampler_end(group->sampler);
		if (group->placed)
			armpmu_x_group_remove(group, sched_clock());
		list_del_init(&group->link);
	}
}

static int name_the_holder(const struct armpmu_x_context *context, struct armpmu_x_refusal *why)
{
	const struct armpmu_x_session *session, *holder = NULL;

	/* A session that samples keeps its counters, so it is the likelier cause. */
	list_for_each_entry(session, &armpmu_x_sessions, link) {
		const struct armpmu_x_context *other = session->contexts[context->cpu->id];

		if (other && other->attached && session->request.nr_events &&
		    (!holder || session->request.samples))
			holder = session;
	}
	if (holder)
		return armpmu_x_refuse(why, ARMPMU_X_REASON_HELD_BY_SESSION, holder->id);
	return armpmu_x_refuse(why, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
}

/* On failure, the caller detaches. */
int armpmu_x_groups_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *why)
{
	enum armpmu_x_reason block = armpmu_x_pmu->block(context->cpu);
	struct armpmu_x_group *group;
	int ret;

	armpmu_x_for_each_group(group, context)
		fit_to_core(group);
	if (block == ARMPMU_X_REASON_ABSENT)
		return 0;
	if (block)
		return armpmu_x_refuse(why, block, 0);
	if (context->cpu->raw_units & ARMPMU_X_UNIT_PMU)
		return armpmu_x_refuse(why, ARMPMU_X_REASON_HELD_BY_RAW, 0);

	ret = check_sizes(context, why);
	armpmu_x_for_each_group(group, context) {
		if (!ret && group->sampler)
			ret = pin_group(group);
	}
	if (!ret) {
		armpmu_x_on_cpu(context->cpu, join_here, context);
		ret = armpmu_x_pool_balance(context->cpu);
	}
	return ret == -EBUSY ? name_the_holder(context, why) : ret;
}

void armpmu_x_groups_detach(struct armpmu_x_context *context)
{
	struct armpmu_x_member *member;
	struct armpmu_x_group *group;

	armpmu_x_on_cpu(context->cpu, leave_here, context);
	armpmu_x_for_each_group(group, context) {
		if (group->sampler)
			armpmu_x_sampler_quiesce(group->sampler);
		armpmu_x_for_each_member(member, group)
			unpin(&member->pinned);
	}
	unpin(&context->brbe.decoy);
	context->brbe.counter = NULL;
	/* The groups that remain have what they need, and may now get more of what they want. */
	armpmu_x_pool_balance(context->cpu);
}
