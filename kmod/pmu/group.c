// SPDX-License-Identifier: GPL-2.0-only
/* Scheduling a group onto its counters and off them, and reading its counts. */
#include "pmu/group.h"

static void note_disturbance(struct armpmu_x_pmu_event *event)
{
	armpmu_x_pmu->check(event->counter);
	if (event->disturbances != event->counter->disturbances)
		event->flags |= ARMPMU_X_COUNT_DISTURBED;
}

void armpmu_x_group_filter_enable(struct armpmu_x_group *group, u64 now)
{
	struct armpmu_x_pmu_event *event;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_group_event(event, group) {
		if (!event->counter)
			continue;
		event->absence_at_enable = armpmu_x_pmu->absence(event->counter, now);
		armpmu_x_counter_set_type(event->counter, event->enabled_type);
	}
	group->enabled = true;
}

/* For how long the event's counter has been off the hardware since its filter was enabled. */
static u64 recent_absence(const struct armpmu_x_pmu_event *event, u64 now)
{
	return max_t(s64, armpmu_x_pmu->absence(event->counter, now) - event->absence_at_enable, 0);
}

/* The counters stay enabled but count at no level, so a context switch need not read them. */
void armpmu_x_group_filter_disable(struct armpmu_x_group *group, u64 now, bool stayed_in_kernel)
{
	struct armpmu_x_pmu_event *event;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_group_event(event, group) {
		if (!event->counter)
			continue;
		armpmu_x_counter_set_type(event->counter, event->disabled_type);
		if (!stayed_in_kernel || !event->user_only)
			event->time_absent += recent_absence(event, now);
	}
	group->enabled = false;
}

void armpmu_x_group_sched_in(struct armpmu_x_group *group, u64 now)
{
	struct armpmu_x_pmu_event *event;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_group_event(event, group) {
		if (!event->counter)
			continue;
		/* Only a disturbance from here on can harm this event's count. */
		armpmu_x_pmu->check(event->counter);
		event->disturbances = event->counter->disturbances;
		event->count -= armpmu_x_pmu->read(event->counter);
	}
	group->time_running -= armpmu_x_context_time(group->context, now);
	group->scheduled = true;
	if (group->context->active)
		armpmu_x_group_filter_enable(group, now);
}

void armpmu_x_group_sched_out(struct armpmu_x_group *group, u64 now)
{
	struct armpmu_x_pmu_event *event;

	lockdep_assert_irqs_disabled();
	if (group->enabled)
		armpmu_x_group_filter_disable(group, now, false);
	isb(); /* the filters are disabled before the last read */
	armpmu_x_for_each_group_event(event, group) {
		if (!event->counter)
			continue;
		note_disturbance(event);
		event->count = armpmu_x_pmu_event_read(event);
		event->counter = NULL;
	}
	group->time_running += armpmu_x_context_time(group->context, now);
	group->scheduled = false;
}

u64 armpmu_x_pmu_event_read(const struct armpmu_x_pmu_event *event)
{
	return event->count + (event->counter ? armpmu_x_pmu->read(event->counter) : 0);
}

/* An event's totals since the session was configured. */
static struct armpmu_x_count total(const struct armpmu_x_group *group,
				   struct armpmu_x_pmu_event *event, u64 now)
{
	u64 enabled = armpmu_x_context_time(group->context, now);
	u64 scheduled = group->time_running + (group->scheduled ? enabled : 0);
	struct armpmu_x_count count = { .time_enabled = enabled };
	u64 absent = event->time_absent;

	if (event->counter)
		note_disturbance(event);
	if (event->counter && group->enabled)
		absent += recent_absence(event, now);
	count.count = armpmu_x_pmu_event_read(event);
	/* perf reads the clock at other moments than the module, and a total must not fall. */
	if (armpmu_x_pmu_event_is_supported(event) && scheduled > absent)
		event->time_running = max(event->time_running, scheduled - absent);
	count.time_running = event->time_running;
	count.flags = event->flags;
	return count;
}

void armpmu_x_group_read(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts)
{
	struct armpmu_x_pmu_event *event;

	armpmu_x_for_each_group_event(event, group)
		*counts++ = total(group, event, now);
}

void armpmu_x_group_account(struct armpmu_x_group *group, u64 now, struct armpmu_x_count *counts)
{
	struct armpmu_x_pmu_event *event;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_group_event(event, group) {
		struct armpmu_x_count count = total(group, event, now);

		/* A thread's event is unsupported only if each CPU that it ran on lacks it. */
		if (armpmu_x_pmu_event_is_supported(event))
			counts->flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
		else if (!counts->time_enabled)
			counts->flags |= ARMPMU_X_COUNT_UNSUPPORTED;
		counts->flags |= count.flags & ~ARMPMU_X_COUNT_UNSUPPORTED;
		counts->count += count.count - event->accounted.count;
		counts->time_enabled += count.time_enabled - event->accounted.time_enabled;
		counts->time_running += count.time_running - event->accounted.time_running;
		event->accounted = count;
		counts++;
	}
}
