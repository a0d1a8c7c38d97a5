// SPDX-License-Identifier: GPL-2.0-only
/*
 * How many counters a CPU holds for its counted groups to share.
 *
 * They need enough for the largest group, and want enough for all at once.
 * Anything beyond that goes back, since in leased mode it is taken from perf.
 */
#include <linux/err.h>
#include <linux/sched/clock.h>

#include "pmu/alloc.h"
#include "pmu/cpu.h"
#include "pmu/group.h"

struct demand {
	unsigned int need[ARMPMU_X_NR_KINDS];
	unsigned int want[ARMPMU_X_NR_KINDS];
};

/* The line is read on its own CPU, which reorders it at each turn. */
static void add_up_demand_local(void *argument)
{
	struct demand *demand = argument;
	struct armpmu_x_group *group;

	list_for_each_entry(group, &armpmu_x_this_pmu_cpu()->mux.groups, link) {
		for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
			demand->want[kind] += group->needs[kind];
			if (!group->yields && group->needs[kind] > demand->need[kind])
				demand->need[kind] = group->needs[kind];
		}
	}
}

static bool is_shared(const struct armpmu_x_pmu_cpu *pmu_cpu, unsigned int slot, enum armpmu_x_kind kind)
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

static void toggle_shared_local(void *argument)
{
	struct armpmu_x_counter *counter = argument;
	struct armpmu_x_pmu_cpu *pmu_cpu = counter->pmu_cpu;

	pmu_cpu->mux.shared ^= BIT_ULL(counter - pmu_cpu->counters);
	armpmu_x_multiplex_update(pmu_cpu, sched_clock());
}

/* Give back one counter of a kind, if more than @keep are shared. */
static bool shrink(struct armpmu_x_pmu_cpu *pmu_cpu, enum armpmu_x_kind kind, unsigned int keep)
{
	unsigned int slot = ARMPMU_X_MAX_COUNTERS - 1;

	if (count_shared(pmu_cpu, kind) <= keep)
		return false;
	while (!is_shared(pmu_cpu, slot, kind))
		slot--;
	armpmu_x_on_cpu(pmu_cpu->cpu, toggle_shared_local, &pmu_cpu->counters[slot]);
	armpmu_x_counter_put(&pmu_cpu->counters[slot]);
	return true;
}

/* Get a counter, if need be in place of one that is only wanted. */
static struct armpmu_x_counter *alloc_or_evict(struct armpmu_x_pmu_cpu *pmu_cpu, const struct demand *demand,
					       enum armpmu_x_kind kind)
{
	struct armpmu_x_counter *counter = armpmu_x_counter_get(pmu_cpu, kind);
	int victim = ARMPMU_X_NR_KINDS - 1;

	while (counter == ERR_PTR(-EBUSY) && victim >= 0) {
		if (shrink(pmu_cpu, victim, demand->need[victim]))
			counter = armpmu_x_counter_get(pmu_cpu, kind);
		else
			victim--;
	}
	return counter;
}

static int grow(struct armpmu_x_pmu_cpu *pmu_cpu, const struct demand *demand, enum armpmu_x_kind kind,
		unsigned int target)
{
	for (unsigned int count = count_shared(pmu_cpu, kind); count < target; count++) {
		struct armpmu_x_counter *counter = count < demand->need[kind] ?
			alloc_or_evict(pmu_cpu, demand, kind) : armpmu_x_counter_get(pmu_cpu, kind);

		if (IS_ERR(counter))
			return PTR_ERR(counter);
		armpmu_x_on_cpu(pmu_cpu->cpu, toggle_shared_local, counter);
	}
	return 0;
}

/* Fails only if some group could never be placed. */
int armpmu_x_alloc_balance(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	struct demand demand = {};
	int kind, ret;

	armpmu_x_assert_hw_locked();
	armpmu_x_on_cpu(pmu_cpu->cpu, add_up_demand_local, &demand);

	for (kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		while (shrink(pmu_cpu, kind, demand.want[kind]))
			;
	}
	for (kind = 0; kind < ARMPMU_X_NR_KINDS; kind++) {
		ret = grow(pmu_cpu, &demand, kind, demand.need[kind]);
		if (ret)
			return ret;
	}
	/* General counters first: any group can use them. */
	for (kind = ARMPMU_X_NR_KINDS - 1; kind >= 0; kind--)
		grow(pmu_cpu, &demand, kind, demand.want[kind]);
	return 0;
}

/* Take a counter for one holder alone. Balance the pool afterwards. */
struct armpmu_x_counter *armpmu_x_alloc_pinned(struct armpmu_x_pmu_cpu *pmu_cpu, enum armpmu_x_kind kind)
{
	struct demand demand = {};

	armpmu_x_on_cpu(pmu_cpu->cpu, add_up_demand_local, &demand);
	return alloc_or_evict(pmu_cpu, &demand, kind);
}

/* Get back the counters that were taken from us. */
void armpmu_x_alloc_recover(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	for (unsigned int slot = 0; slot < ARMPMU_X_MAX_COUNTERS; slot++) {
		if (pmu_cpu->counters[slot].held)
			armpmu_x_pmu->recover(&pmu_cpu->counters[slot]);
	}
}
