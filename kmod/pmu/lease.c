// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making a lease, and finding the hardware counter that it has.
 *
 * The driver's number for a counter is private to it, and vendors backport changes to the
 * numbering. So the module assumes none: it takes trial leases, and keeps the numbering
 * under which their registers read back as the driver wrote them.
 */
#include <linux/delay.h>

#include "core/error.h"
#include "pmu/lease.h"
#include "pmu/regs.h"

/* A trial's counter stands at minus this, where no other counter is likely to. */
#define TRIAL_PERIOD	0x5eed1200
/* How long a trial waits for a turn on a crowded PMU. */
#define TRIAL_WAIT	HZ

enum numbering {
	NUMBERING_UNKNOWN,
	NUMBERING_HARDWARE,		/* the hardware's own indexes */
	NUMBERING_CYCLES_FIRST,		/* 0 is the cycle counter, and n + 1 is counter n */
	NR_NUMBERINGS,
};

/* Set once, under hw_lock, before the first real lease is made. */
static enum numbering numbering __read_mostly;

static struct perf_event_attr attr_of(u16 number, u64 period)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.size = sizeof(struct perf_event_attr),
		.config = number,
		.sample_period = period,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.exclude_guest = 1,
	};
}

struct perf_event *armpmu_x_lease_create(unsigned int cpu, u16 number, bool pinned,
					 perf_overflow_handler_t handler)
{
	struct perf_event_attr attr = attr_of(number, ARMPMU_X_MAX_LEFT);

	attr.pinned = pinned;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, handler, NULL);
}

int armpmu_x_lease_try(unsigned int cpu)
{
	struct perf_event_attr attr = attr_of(ARMPMU_X_EVENT_CYCLES, 0);
	struct perf_event *lease;

	attr.disabled = 1;
	lease = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	return IS_ERR(lease) ? PTR_ERR(lease) : perf_event_release_kernel(lease);
}

static bool is_running(const struct perf_event *lease)
{
	return lease->hw.idx >= 0 && !(lease->hw.state & PERF_HES_STOPPED);
}

/* A register that the ID registers do not show is an undefined instruction. */
static __always_inline unsigned int index_under(enum numbering rule, const struct armpmu_x_cpu *cpu,
						const struct perf_event *lease)
{
	unsigned int index = lease->hw.idx;

	if (!is_running(lease))
		return ARMPMU_X_NO_INDEX;
	if (rule == NUMBERING_CYCLES_FIRST)
		index = index ? index - 1 : ARMPMU_X_CYCLE_COUNTER;
	if (index < cpu->caps.nr_counters || index == ARMPMU_X_CYCLE_COUNTER)
		return index;
	if (index == ARMPMU_X_INSTRUCTION_COUNTER &&
	    ARMPMU_X_GET(ID_AA64DFR1_EL1, PMICNTR, cpu->caps.dfr1))
		return index;
	return ARMPMU_X_NO_INDEX;
}

unsigned int armpmu_x_lease_index(const struct armpmu_x_cpu *cpu, const struct perf_event *lease)
{
	return index_under(numbering, cpu, lease);
}

static bool reads_back(unsigned int index, const struct perf_event *lease)
{
	return index != ARMPMU_X_NO_INDEX && armpmu_x_has_type(index, lease->hw.config_base) &&
	       armpmu_x_read_count(index) == (u32)local64_read(&lease->hw.prev_count);
}

bool armpmu_x_lease_reads_back(const struct armpmu_x_cpu *cpu, const struct perf_event *lease)
{
	return !is_running(lease) || reads_back(armpmu_x_lease_index(cpu, lease), lease);
}

struct trial {
	struct perf_event *lease;
	bool ran;			/* perf had the lease on a counter */
	unsigned long possible;		/* a bit for each numbering that has passed so far */
};

/* Change the lease as leased mode does, have the driver reload it, and look for the change. */
static void run_trial_local(void *argument)
{
	struct trial *trial = argument;
	struct perf_event *lease = trial->lease;
	unsigned int rule;

	trial->ran = is_running(lease);
	if (!trial->ran)
		return;
	lease->pmu->stop(lease, PERF_EF_UPDATE);
	if (lease->attr.config != ARMPMU_X_EVENT_CYCLES)
		lease->hw.config_base = armpmu_x_type_of(ARMPMU_X_EVENT_INSTRUCTIONS, 0);
	local64_set(&lease->hw.period_left, TRIAL_PERIOD);
	lease->pmu->start(lease, PERF_EF_RELOAD);
	isb(); /* written before they are read */

	for_each_set_bit(rule, &trial->possible, NR_NUMBERINGS) {
		if ((u32)local64_read(&lease->hw.prev_count) != (u32)-TRIAL_PERIOD ||
		    !reads_back(index_under(rule, armpmu_x_this_cpu(), lease), lease))
			__clear_bit(rule, &trial->possible);
	}
}

static int run_trial(struct armpmu_x_cpu *cpu, u16 number, struct trial *trial,
		     struct armpmu_x_refusal *err)
{
	unsigned long deadline = jiffies + TRIAL_WAIT;

	trial->lease = armpmu_x_lease_create(cpu->id, number, false, NULL);
	if (IS_ERR(trial->lease))
		return PTR_ERR(trial->lease);
	armpmu_x_on_cpu(cpu, run_trial_local, trial);
	while (!trial->ran && time_before(jiffies, deadline)) {
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
		armpmu_x_on_cpu(cpu, run_trial_local, trial);
	}
	perf_event_release_kernel(trial->lease);
	return trial->ran ? 0 : armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
}

int armpmu_x_lease_prove(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err)
{
	struct trial trial = { .possible = BIT(NUMBERING_HARDWARE) | BIT(NUMBERING_CYCLES_FIRST) };
	int ret;

	armpmu_x_assert_hw_locked();
	if (numbering)
		return 0;
	ret = run_trial(cpu, ARMPMU_X_EVENT_CYCLES, &trial, err);
	if (!ret && cpu->caps.nr_counters)
		ret = run_trial(cpu, armpmu_x_kind_event(ARMPMU_X_KIND_GENERAL), &trial, err);
	if (ret)
		return ret;
	if (hweight_long(trial.possible) != 1)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_UNKNOWN_DRIVER, 0);
	numbering = __ffs(trial.possible);
	return 0;
}
