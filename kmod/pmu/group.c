// SPDX-License-Identifier: GPL-2.0-only
/* A group on its counters: placing, gating and reading it. */
#include "session/context.h"

static void note_disturbance(struct armpmu_x_member *member)
{
	armpmu_x_pmu->check(member->counter);
	if (member->disturbances != member->counter->disturbances)
		member->flags |= ARMPMU_X_COUNT_DISTURBED;
}

/* A shut counter stays on the hardware and counts nothing, so a switch need not read it. */
void armpmu_x_group_gate(struct armpmu_x_group *group, bool open)
{
	struct armpmu_x_member *member;

	armpmu_x_for_each_member(member, group) {
		if (member->counter)
			armpmu_x_pmu->set_type(member->counter,
					       open ? member->open_type : member->shut_type);
	}
}

void armpmu_x_group_place(struct armpmu_x_group *group, u64 now)
{
	struct armpmu_x_member *member;

	armpmu_x_for_each_member(member, group) {
		if (!member->counter)
			continue;
		/* What was done to the counter before now has not harmed this count. */
		armpmu_x_pmu->check(member->counter);
		member->disturbances = member->counter->disturbances;
		member->count -= armpmu_x_pmu->read(member->counter);
	}
	group->time_running -= armpmu_x_context_time(group->context, now);
	group->placed = true;
	if (group->context->active)
		armpmu_x_group_gate(group, true);
}

void armpmu_x_group_remove(struct armpmu_x_group *group, u64 now)
{
	struct armpmu_x_member *member;

	armpmu_x_group_gate(group, false);
	isb(); /* the gates shut before the last reading */
	armpmu_x_for_each_member(member, group) {
		if (!member->counter)
			continue;
		note_disturbance(member);
		member->count = armpmu_x_member_read(member);
		member->counter = NULL;
	}
	group->time_running += armpmu_x_context_time(group->context, now);
	group->placed = false;
}

u64 armpmu_x_member_read(const struct armpmu_x_member *member)
{
	return member->count + (member->counter ? armpmu_x_pmu->read(member->counter) : 0);
}

static struct armpmu_x_count total(const struct armpmu_x_group *group,
				   struct armpmu_x_member *member, u64 now)
{
	u64 enabled = armpmu_x_context_time(group->context, now);
	struct armpmu_x_count count = { .time_enabled = enabled };

	if (member->counter)
		note_disturbance(member);
	count.count = armpmu_x_member_read(member);
	if (armpmu_x_member_counts(member))
		count.time_running = group->time_running + (group->placed ? enabled : 0);
	count.flags = member->flags;
	return count;
}

void armpmu_x_group_read(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts)
{
	struct armpmu_x_member *member;

	armpmu_x_for_each_member(member, group)
		*counts++ = total(group, member, now);
}

/* Add to a thread's @counts what has been counted since the last call. */
void armpmu_x_group_book(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts)
{
	struct armpmu_x_member *member;

	armpmu_x_for_each_member(member, group) {
		struct armpmu_x_count count = total(group, member, now);

		/* A thread's event is unsupported only if each CPU that it ran on lacks it. */
		if (armpmu_x_member_counts(member))
			counts->flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
		else if (!counts->time_enabled)
			counts->flags |= ARMPMU_X_COUNT_UNSUPPORTED;
		counts->flags |= count.flags & ~ARMPMU_X_COUNT_UNSUPPORTED;
		counts->count += count.count - member->booked.count;
		counts->time_enabled += count.time_enabled - member->booked.time_enabled;
		counts->time_running += count.time_running - member->booked.time_running;
		member->booked = count;
		counts++;
	}
}
