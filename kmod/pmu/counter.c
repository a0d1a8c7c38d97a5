// SPDX-License-Identifier: GPL-2.0-only
/* The handling of counters that is common to leased and direct mode. */
#include <linux/cpu.h>
#include <linux/err.h>
#include <asm/virt.h>

#include "pmu/brbe.h"
#include "pmu/counter.h"
#include "pmu/cpu.h"
#include "pmu/direct.h"
#include "pmu/lease.h"
#include "pmu/leased.h"
#include "pmu/overflow.h"
#include "pmu/window.h"

/* As with jiffies, the first wrap comes early, so that every run exercises its handling. */
#define FIRST_WRAP	1024

const struct armpmu_x_pmu_ops *armpmu_x_pmu __read_mostly;

/* Use leased mode if the kernel's driver grants a trial lease on any CPU, else direct mode. */
int armpmu_x_pmu_choose_mode(void)
{
	unsigned int id;
	int ret = -ENOENT;

	cpus_read_lock();
	for_each_online_cpu(id) {
		ret = armpmu_x_lease_try(id);
		if (!ret || ret == -ENOMEM || ret == -EACCES)
			break;
	}
	cpus_read_unlock();

	/* These errors do not show who has the PMU, and a wrong guess would fight perf. */
	if (ret == -ENOMEM || ret == -EACCES)
		return ret;
	armpmu_x_pmu = ret ? &armpmu_x_direct_ops : &armpmu_x_leased_ops;
	return 0;
}

enum armpmu_x_kind armpmu_x_kind_of(const struct armpmu_x_cpu *cpu, u16 number)
{
	if (number == ARMPMU_X_EVENT_CYCLES)
		return ARMPMU_X_KIND_CYCLES;
	/* Firmware may trap the instruction counter, so only the kernel's driver chooses it. */
	if (number == ARMPMU_X_EVENT_INSTRUCTIONS && !armpmu_x_pmu_is_direct() &&
	    ARMPMU_X_GET(ID_AA64DFR1_EL1, PMICNTR, cpu->caps.dfr1))
		return ARMPMU_X_KIND_INSTRUCTIONS;
	return ARMPMU_X_KIND_GENERAL;
}

/* The event that a counter of this kind starts with. */
u16 armpmu_x_kind_event(enum armpmu_x_kind kind)
{
	static const u16 events[ARMPMU_X_NR_KINDS] = {
		[ARMPMU_X_KIND_CYCLES] = ARMPMU_X_EVENT_CYCLES,
		[ARMPMU_X_KIND_INSTRUCTIONS] = ARMPMU_X_EVENT_INSTRUCTIONS,
	};

	return events[kind];
}

/* The first of each fixed kind uses its fixed counter, not a general one. */
bool armpmu_x_kinds_fit(const struct armpmu_x_cpu *cpu, const u32 counts[ARMPMU_X_NR_KINDS])
{
	u32 general = 0;

	for (int kind = 0; kind < ARMPMU_X_NR_KINDS; kind++)
		general += counts[kind] - (kind != ARMPMU_X_KIND_GENERAL && counts[kind]);
	return general <= cpu->caps.nr_counters;
}

u32 armpmu_x_type_of(u16 number, u16 levels)
{
	u32 type = number | ARMPMU_X_FILTER_EXCLUDE_ALL;

	if (levels & ARMPMU_X_LEVEL_USER)
		type &= ~ARMPMU_X_BITS(TYPE, U);
	/* Under a kernel at EL2, EL1 belongs to guests. */
	if ((levels & ARMPMU_X_LEVEL_KERNEL) && is_kernel_in_hyp_mode())
		type |= ARMPMU_X_BITS(TYPE, NSH);
	else if (levels & ARMPMU_X_LEVEL_KERNEL)
		type &= ~ARMPMU_X_BITS(TYPE, P);
	return type;
}

struct armpmu_x_counter *armpmu_x_counter_get(struct armpmu_x_pmu_cpu *pmu_cpu,
					      enum armpmu_x_kind kind)
{
	struct armpmu_x_counter *counter = pmu_cpu->counters;
	struct armpmu_x_cpu *cpu = pmu_cpu->cpu;
	int ret;

	lockdep_assert_irqs_disabled();
	while (counter->held) {
		if (++counter == pmu_cpu->counters + ARMPMU_X_MAX_COUNTERS)
			return ERR_PTR(-EBUSY);
	}
	*counter = (struct armpmu_x_counter){
		.cpu = cpu,
		.pmu_cpu = pmu_cpu,
		.kind = kind,
		.type = armpmu_x_type_of(armpmu_x_kind_event(kind), 0),
	};
	ret = armpmu_x_pmu->acquire(counter);
	if (ret)
		return ERR_PTR(ret);
	counter->held = true;
	pmu_cpu->nr_held++;
	cpu->session_units |= ARMPMU_X_UNIT_PMU;
	armpmu_x_pmu->arm(counter, FIRST_WRAP, ARMPMU_X_MAX_LEFT);
	return counter;
}

void armpmu_x_counter_put(struct armpmu_x_counter *counter)
{
	lockdep_assert_irqs_disabled();
	armpmu_x_pmu->release(counter);
	counter->held = false;
	if (!--counter->pmu_cpu->nr_held)
		counter->cpu->session_units &= ~ARMPMU_X_UNIT_PMU;
}

/* Under a kernel at EL1, KVM stops the counters of leases, which exclude guests. */
bool armpmu_x_counters_see_guests(void)
{
	return is_kernel_in_hyp_mode() || armpmu_x_pmu_is_direct();
}

/* A guest runs at EL0 and EL1, so those are filtered out. A kernel at EL2 is still counted. */
void armpmu_x_counters_set_in_guest(bool in_guest)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = armpmu_x_this_pmu_cpu();
	struct armpmu_x_counter *counter;
	unsigned long flags;

	if (!READ_ONCE(pmu_cpu->nr_held))
		return;
	local_irq_save(flags);
	armpmu_x_for_each_counter(counter, pmu_cpu) {
		u32 type = counter->in_guest ? counter->host_type : counter->type;

		if (!counter->held)
			continue;
		counter->in_guest = in_guest;
		armpmu_x_counter_set_type(counter, type);
	}
	local_irq_restore(flags);
}

void armpmu_x_counters_disturb(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_counter *counter;

	lockdep_assert_irqs_disabled();
	armpmu_x_for_each_counter(counter, armpmu_x_pmu_cpu(cpu))
		counter->disturbances++;
}

void armpmu_x_counter_overflow(struct armpmu_x_counter *counter, struct pt_regs *regs,
			       bool throttled)
{
	struct armpmu_x_brbe *brbe = READ_ONCE(counter->pmu_cpu->brbe);
	struct armpmu_x_sampler *sampler = READ_ONCE(counter->sampler);
	struct armpmu_x_windows *windows = READ_ONCE(counter->windows);

	lockdep_assert_irqs_disabled();
	/* Any counter's overflow freezes BRBE, even that of another session's counter. */
	if (brbe)
		armpmu_x_brbe_overflow(brbe);
	if (sampler)
		armpmu_x_sampler_overflow(sampler, regs, throttled);
	else if (windows)
		armpmu_x_window_overflow(windows, counter, regs);
	else
		armpmu_x_pmu->arm(counter, ARMPMU_X_MAX_LEFT, ARMPMU_X_MAX_LEFT);
}
