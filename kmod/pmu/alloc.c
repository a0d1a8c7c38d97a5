// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counter allocation: how many counters a CPU holds for its counted groups to share.
 *
 * The groups need enough counters for the largest of them, and want enough for all to
 * run at once. Any more are released, because in leased mode perf cannot use them.
 * Counting windows have the last claim: their optional counters are those that nobody wants.
 */
#include <linux/err.h>
#include <linux/sched/clock.h>

#include "pmu/alloc.h"
#include "pmu/cpu.h"
#include "pmu/group.h"
#include "pmu/window.h"

/* Numbers of counters, by kind. */
struct demand {
	unsigned int need[ARMPMU_X_NR_KINDS];
	unsigned int want[ARMPMU_X_NR_KINDS];
};

static struct demand add_up_demand(const struct armpmu_x_pmu_cpu *pmu_cpu)
{
	const struct armpmu_x_group *group;
	struct demand demand = {};

	lockdep_assert_irqs_disabled();
	list_for_each_entry(group, &pmu_cpu->mux.groups, link) {
		for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
			demand.want[kind] += group->needs[kind];
			if (!group->yields && group->needs[kind] > demand.need[kind])
				demand.need[kind] = group->needs[kind];
		}
	}
	return demand;
}

static bool is_shared(const struct armpmu_x_pmu_cpu *pmu_cpu, unsigned int slot,
		      enum armpmu_x_kind kind)
{
	return (pmu_cpu->mux.shared & BIT_ULL(slot)) && pmu_cpu->counters[slot].kind == kind;
}

static unsigned int count_shared(const struct armpmu_x_pmu_cpu *pmu_cpu, enum armpmu_x_kind kind)
{
	unsigned int count = 0;

	for (unsigned int slot = 0; slot < ARMPMU_X_MAX_COUNTERS; slot++)
		count += is_shared(pmu_cpu, slot, kind);
	return count;
}

/* Add a counter to the shared set or take it out, and reschedule the groups. */
static void toggle_shared(struct armpmu_x_counter *counter)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = counter->pmu_cpu;

	pmu_cpu->mux.shared ^= BIT_ULL(counter - pmu_cpu->counters);
	armpmu_x_multiplex_update(pmu_cpu, sched_clock());
}

/* Release one shared counter of @kind, if there are more than @keep. Returns whether it did. */
static bool shrink(struct armpmu_x_pmu_cpu *pmu_cpu, enum armpmu_x_kind kind, unsigned int keep)
{
	unsigned int slot = ARMPMU_X_MAX_COUNTERS - 1;

	if (count_shared(pmu_cpu, kind) <= keep)
		return false;
	while (!is_shared(pmu_cpu, slot, kind))
		slot--;
	toggle_shared(&pmu_cpu->counters[slot]);
	armpmu_x_counter_put(&pmu_cpu->counters[slot]);
	return true;
}

/* Get a counter that is free, or is an optional one of some windows. */
static struct armpmu_x_counter *alloc_unwanted(struct armpmu_x_pmu_cpu *pmu_cpu,
					       enum armpmu_x_kind kind)
{
	struct armpmu_x_counter *counter;

	do {
		counter = armpmu_x_counter_get(pmu_cpu, kind);
	} while (counter == ERR_PTR(-EBUSY) && armpmu_x_windows_shrink(pmu_cpu));
	return counter;
}

/* Get a counter. If none is unwanted, release shared ones that are wanted but not needed. */
static struct armpmu_x_counter *alloc_or_evict(struct armpmu_x_pmu_cpu *pmu_cpu,
					       const struct demand *demand,
					       enum armpmu_x_kind kind)
{
	struct armpmu_x_counter *counter = alloc_unwanted(pmu_cpu, kind);
	int victim = ARMPMU_X_NR_KINDS - 1;

	while (counter == ERR_PTR(-EBUSY) && victim >= 0) {
		if (shrink(pmu_cpu, victim, demand->need[victim]))
			counter = armpmu_x_counter_get(pmu_cpu, kind);
		else
			victim--;
	}
	return counter;
}

/* Get counters of @kind until @target are shared. Only a needed one may evict another. */
static int grow(struct armpmu_x_pmu_cpu *pmu_cpu, const struct demand *demand,
		enum armpmu_x_kind kind, unsigned int target)
{
	for (unsigned int count = count_shared(pmu_cpu, kind); count < target; count++) {
		struct armpmu_x_counter *counter = count < demand->need[kind] ?
			alloc_or_evict(pmu_cpu, demand, kind) : alloc_unwanted(pmu_cpu, kind);

		if (IS_ERR(counter))
			return PTR_ERR(counter);
		toggle_shared(counter);
	}
	return 0;
}

int armpmu_x_alloc_balance(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	struct demand demand = add_up_demand(pmu_cpu);
	int kind, ret;

	for (kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		while (shrink(pmu_cpu, kind, demand.want[kind]))
			;
	}
	for (kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		ret = grow(pmu_cpu, &demand, kind, demand.need[kind]);
		if (ret)
			return ret;
	}
	/* The rest are optional. Get general counters first, since any group can use them. */
	for (kind = ARMPMU_X_NR_KINDS - 1; kind >= 0; kind--)
		grow(pmu_cpu, &demand, kind, demand.want[kind]);
	armpmu_x_windows_grow(pmu_cpu);
	return 0;
}

struct armpmu_x_counter *armpmu_x_alloc_pinned(struct armpmu_x_pmu_cpu *pmu_cpu,
					       enum armpmu_x_kind kind)
{
	struct demand demand = add_up_demand(pmu_cpu);

	return alloc_or_evict(pmu_cpu, &demand, kind);
}
