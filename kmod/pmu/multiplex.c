// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which counted groups are on a CPU's shared counters.
 *
 * While all started groups fit, each stays where it is, and a context switch
 * only opens and shuts gates. Once they do not, the counters go to the active
 * groups in line order, and the first in line goes last after each turn.
 */
#include <linux/bitops.h>
#include <linux/sched/clock.h>

#include "core/compat.h"
#include "session/context.h"

#define TURN_NS		(2 * NSEC_PER_MSEC)

static u64 counters_of_kind(const struct armpmu_x_cpu *cpu, u64 among, enum armpmu_x_kind kind)
{
	u64 found = 0;

	for (; among; among &= among - 1) {
		if (cpu->counters[__ffs64(among)].kind == kind)
			found |= BIT_ULL(__ffs64(among));
	}
	return found;
}

static bool try_to_place(struct armpmu_x_cpu *cpu, struct armpmu_x_group *group,
			 u64 spare[ARMPMU_X_NR_KINDS], u64 now)
{
	struct armpmu_x_member *member;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		if (hweight64(spare[kind]) < group->needs[kind])
			return false;
	}
	armpmu_x_for_each_member(member, group) {
		if (!armpmu_x_member_counts(member))
			continue;
		member->counter = &cpu->counters[__ffs64(spare[member->kind])];
		spare[member->kind] &= spare[member->kind] - 1;
	}
	armpmu_x_group_place(group, now);
	return true;
}

static bool all_fit(const struct armpmu_x_cpu *cpu)
{
	const struct armpmu_x_schedule *schedule = &cpu->schedule;
	const struct armpmu_x_group *group;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		unsigned int needed = 0;

		list_for_each_entry(group, &schedule->groups, link)
			needed += group->context->started ? group->needs[kind] : 0;
		if (needed > hweight64(counters_of_kind(cpu, schedule->shared, kind)))
			return false;
	}
	return true;
}

static void rotate(struct armpmu_x_schedule *schedule)
{
	struct armpmu_x_group *group;

	list_for_each_entry(group, &schedule->groups, link) {
		if (group->placed && !group->yields) {
			list_move_tail(&group->link, &schedule->groups);
			return;
		}
	}
}

static bool wants_counters(const struct armpmu_x_schedule *schedule,
			   const struct armpmu_x_group *group)
{
	return schedule->crowded ? group->context->active : group->context->started;
}

static void place_all(struct armpmu_x_cpu *cpu, u64 now)
{
	struct armpmu_x_schedule *schedule = &cpu->schedule;
	struct armpmu_x_group *group;
	u64 spare[ARMPMU_X_NR_KINDS];

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++)
		spare[kind] = counters_of_kind(cpu, schedule->shared, kind);

	schedule->waiting = false;
	list_for_each_entry(group, &schedule->groups, link) {
		if (!group->yields && wants_counters(schedule, group))
			schedule->waiting |= !try_to_place(cpu, group, spare, now);
	}
	list_for_each_entry(group, &schedule->groups, link) {
		if (group->yields && wants_counters(schedule, group))
			try_to_place(cpu, group, spare, now);
	}
}

/* Share the counters out afresh, after a change in who is active. */
void armpmu_x_schedule_turn(struct armpmu_x_cpu *cpu, u64 now)
{
	struct armpmu_x_schedule *schedule = &cpu->schedule;
	struct armpmu_x_group *group;

	/* A task that runs in short bursts never meets the timer, so its bursts add up. */
	if (schedule->waiting)
		schedule->waited += now - schedule->since;
	schedule->since = now;
	if (schedule->waited >= TURN_NS - TURN_NS / 4) {
		schedule->waited = 0;
		rotate(schedule);
	}

	list_for_each_entry(group, &schedule->groups, link) {
		if (group->placed)
			armpmu_x_group_remove(group, now);
	}
	place_all(cpu, now);

	if (schedule->waiting && !schedule->timer_runs) {
		schedule->timer_runs = true;
		hrtimer_start(&schedule->timer, TURN_NS, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

/* The same, after a change in the started groups or the shared counters. */
void armpmu_x_schedule_plan(struct armpmu_x_cpu *cpu, u64 now)
{
	struct armpmu_x_schedule *schedule = &cpu->schedule;

	schedule->crowded = !all_fit(cpu);
	armpmu_x_schedule_turn(cpu, now);
	/* The timer is pinned here, so it is not running, and cannot outlive the CPU. */
	if (!schedule->waiting && schedule->timer_runs) {
		schedule->timer_runs = false;
		hrtimer_try_to_cancel(&schedule->timer);
	}
}

static enum hrtimer_restart turn_ends(struct hrtimer *timer)
{
	struct armpmu_x_cpu *cpu = container_of(timer, struct armpmu_x_cpu, schedule.timer);

	if (cpu->schedule.waiting)
		armpmu_x_schedule_turn(cpu, sched_clock());
	if (!cpu->schedule.waiting) {
		cpu->schedule.timer_runs = false;
		return HRTIMER_NORESTART;
	}
	/* From now, so that a turn is never cut short by a late interrupt. */
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), TURN_NS));
	return HRTIMER_RESTART;
}

void armpmu_x_schedule_init(struct armpmu_x_schedule *schedule)
{
	INIT_LIST_HEAD(&schedule->groups);
	hrtimer_setup(&schedule->timer, turn_ends, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}
