// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multiplexing: which counted groups are on a CPU's shared counters.
 *
 * While all started groups fit, each stays scheduled in, and a context switch only
 * enables and disables their filters. When they do not fit, the counters go to the
 * active groups in the order of the rotation list, and a timer moves its first group to
 * the end.
 */
#include <linux/bitops.h>
#include <linux/sched/clock.h>

#include "core/compat.h"
#include "pmu/cpu.h"
#include "pmu/group.h"
#include "pmu/multiplex.h"

#define ROTATE_NS	(2 * NSEC_PER_MSEC)

static u64 counters_of_kind(const struct armpmu_x_pmu_cpu *pmu_cpu, u64 among,
			    enum armpmu_x_kind kind)
{
	u64 found = 0;

	for (; among; among &= among - 1) {
		if (pmu_cpu->counters[__ffs64(among)].kind == kind)
			found |= BIT_ULL(__ffs64(among));
	}
	return found;
}

/* @spare has, for each kind, a mask of the slots that are still free. */
static bool try_sched_in(struct armpmu_x_pmu_cpu *pmu_cpu, struct armpmu_x_group *group,
			 u64 spare[ARMPMU_X_NR_KINDS], u64 now)
{
	struct armpmu_x_pmu_event *event;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		if (hweight64(spare[kind]) < group->needs[kind])
			return false;
	}
	armpmu_x_for_each_group_event(event, group) {
		if (!armpmu_x_pmu_event_is_supported(event))
			continue;
		event->counter = &pmu_cpu->counters[__ffs64(spare[event->kind])];
		spare[event->kind] &= spare[event->kind] - 1;
	}
	armpmu_x_group_sched_in(group, now);
	return true;
}

static bool all_fit(const struct armpmu_x_pmu_cpu *pmu_cpu)
{
	const struct armpmu_x_multiplexer *mux = &pmu_cpu->mux;
	const struct armpmu_x_group *group;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		unsigned int needed = 0;

		list_for_each_entry(group, &mux->groups, link)
			needed += group->context->started ? group->needs[kind] : 0;
		if (needed > hweight64(counters_of_kind(pmu_cpu, mux->shared, kind)))
			return false;
	}
	return true;
}

/* Move the first group that is on the counters to the end of the rotation list. */
static void rotate(struct armpmu_x_multiplexer *mux)
{
	struct armpmu_x_group *group;

	list_for_each_entry(group, &mux->groups, link) {
		if (group->scheduled && !group->yields) {
			list_move_tail(&group->link, &mux->groups);
			return;
		}
	}
}

static bool wants_counters(const struct armpmu_x_multiplexer *mux,
			   const struct armpmu_x_group *group)
{
	return mux->multiplexing ? group->context->active : group->context->started;
}

/* Groups that yield go last, and never cause a rotation. */
static void sched_in_all(struct armpmu_x_pmu_cpu *pmu_cpu, u64 now)
{
	struct armpmu_x_multiplexer *mux = &pmu_cpu->mux;
	struct armpmu_x_group *group;
	u64 spare[ARMPMU_X_NR_KINDS];

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++)
		spare[kind] = counters_of_kind(pmu_cpu, mux->shared, kind);

	mux->waiting = false;
	list_for_each_entry(group, &mux->groups, link) {
		if (!group->yields && wants_counters(mux, group))
			mux->waiting |= !try_sched_in(pmu_cpu, group, spare, now);
	}
	list_for_each_entry(group, &mux->groups, link) {
		if (group->yields && wants_counters(mux, group))
			try_sched_in(pmu_cpu, group, spare, now);
	}
}

void armpmu_x_multiplex_resched(struct armpmu_x_pmu_cpu *pmu_cpu, u64 now)
{
	struct armpmu_x_multiplexer *mux = &pmu_cpu->mux;
	struct armpmu_x_group *group;

	lockdep_assert_irqs_disabled();
	/* A task may always sleep before the timer fires, so add up its short runs. */
	if (mux->waiting)
		mux->waited += now - mux->since;
	mux->since = now;
	if (mux->waited >= ROTATE_NS - ROTATE_NS / 4) {
		mux->waited = 0;
		rotate(mux);
	}

	list_for_each_entry(group, &mux->groups, link) {
		if (group->scheduled)
			armpmu_x_group_sched_out(group, now);
	}
	sched_in_all(pmu_cpu, now);

	if (mux->waiting && !mux->timer_runs) {
		mux->timer_runs = true;
		hrtimer_start(&mux->timer, ROTATE_NS, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

void armpmu_x_multiplex_update(struct armpmu_x_pmu_cpu *pmu_cpu, u64 now)
{
	struct armpmu_x_multiplexer *mux = &pmu_cpu->mux;

	lockdep_assert_irqs_disabled();
	mux->multiplexing = !all_fit(pmu_cpu);
	armpmu_x_multiplex_resched(pmu_cpu, now);
	/* The timer is pinned to this CPU, so its callback is not running: this cancels it. */
	if (!mux->waiting && mux->timer_runs) {
		mux->timer_runs = false;
		hrtimer_try_to_cancel(&mux->timer);
	}
}

static enum hrtimer_restart rotate_timer_expired(struct hrtimer *timer)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = container_of(timer, struct armpmu_x_pmu_cpu, mux.timer);

	if (pmu_cpu->mux.waiting)
		armpmu_x_multiplex_resched(pmu_cpu, sched_clock());
	if (!pmu_cpu->mux.waiting) {
		pmu_cpu->mux.timer_runs = false;
		return HRTIMER_NORESTART;
	}
	/* Count from now, so that a delayed interrupt does not shorten the next group's time. */
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), ROTATE_NS));
	return HRTIMER_RESTART;
}

void armpmu_x_multiplex_init(struct armpmu_x_multiplexer *mux)
{
	INIT_LIST_HEAD(&mux->groups);
	hrtimer_setup(&mux->timer, rotate_timer_expired, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}
