// SPDX-License-Identifier: GPL-2.0-only
/* GET_CLOCK, which relates SPE's and programs' clocks to the time of samples, and GET_SYMBOL. */
#include <linux/clocksource.h>
#include <linux/irqflags.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/sched/clock.h>
#include <linux/string.h>
#include <linux/time_namespace.h>
#include <linux/timekeeping.h>
#include <asm/arch_timer.h>

#include "api/query.h"

/* sched_clock() picks its scale for this span. Using the same one avoids drift between them. */
#define SCALE_SECONDS	3600

/* A stall spoils one reading, and the first also pays for cold caches. */
#define NR_READINGS	8

/* The values of both counters at the moment when sched_clock() gave @now. */
struct clock_reading {
	u64 now;
	u64 virtual;
	u64 physical;
	u64 uncertainty;		/* in ticks */
};

/*
 * The CPU can stall between any two reads, even with interrupts off: a hypervisor
 * may pause it. So read each counter before and after sched_clock(), and take the middle.
 */
static struct clock_reading read_clocks(void)
{
	u64 virtual, physical, now, physical_span, virtual_span;
	unsigned long flags;

	local_irq_save(flags);
	virtual = __arch_counter_get_cntvct();
	physical = __arch_counter_get_cntpct();
	now = sched_clock();
	physical_span = __arch_counter_get_cntpct() - physical;
	virtual_span = __arch_counter_get_cntvct() - virtual;
	local_irq_restore(flags);

	return (struct clock_reading){
		.now = now,
		.virtual = virtual + virtual_span / 2,
		.physical = physical + physical_span / 2,
		.uncertainty = max(virtual_span, physical_span),
	};
}

/* How far CLOCK_MONOTONIC is ahead of sched_clock(), by the narrowest of some readings. */
static s64 monotonic_offset(void)
{
	u64 narrowest = U64_MAX;
	s64 offset = 0;

	for (int i = 0; i < NR_READINGS; i++) {
		u64 before = sched_clock();
		u64 monotonic = ktime_get_ns();
		u64 span = sched_clock() - before;

		if (span < narrowest) {
			narrowest = span;
			offset = monotonic - (before + span / 2);
		}
	}
	return offset;
}

static void set_users_clocks(struct armpmu_x_clock *clock)
{
	ktime_t monotonic = clock->now + monotonic_offset();
	struct timespec64 callers = ktime_to_timespec64(monotonic);

	timens_add_monotonic(&callers);
	clock->monotonic = timespec64_to_ns(&callers);
	clock->realtime = ktime_mono_to_real(monotonic);
}

int armpmu_x_get_clock(struct armpmu_x_clock *clock)
{
	struct clock_reading best;

	clock->frequency = arch_timer_get_cntfrq();
	if (!clock->frequency) /* firmware did not set CNTFRQ_EL0 */
		return -ENODEV;
	clocks_calc_mult_shift(&clock->mult, &clock->shift, clock->frequency, NSEC_PER_SEC,
			       SCALE_SECONDS);

	best = read_clocks();
	for (int i = 1; i < NR_READINGS; i++) {
		struct clock_reading reading = read_clocks();

		if (reading.uncertainty < best.uncertainty)
			best = reading;
	}

	clock->now = best.now;
	clock->zero_virtual = best.now - mul_u64_u32_shr(best.virtual, clock->mult, clock->shift);
	clock->zero_physical = best.now - mul_u64_u32_shr(best.physical, clock->mult, clock->shift);
	set_users_clocks(clock);
	return 0;
}

/* For a few addresses, this is far quicker than reading /proc/kallsyms. */
int armpmu_x_get_symbol(struct armpmu_x_symbol *symbol)
{
	char text[KSYM_SYMBOL_LEN], *rest = text;
	const char *name, *offset, *length;
	u64 into;

	if (symbol->reserved)
		return -EINVAL;
	*symbol = (struct armpmu_x_symbol){ .size = symbol->size, .address = symbol->address };

	/* "name+0x10/0x80 [module]", or only the address if it is in no symbol. */
	sprint_symbol(text, symbol->address);
	name = strsep(&rest, "+");
	offset = strsep(&rest, "/");
	length = strsep(&rest, " ");
	if (!length || kstrtou64(offset, 0, &into) || kstrtou64(length, 0, &symbol->length))
		return 0;

	symbol->start = symbol->address - into;
	strscpy(symbol->name, name, sizeof(symbol->name));
	if (strsep(&rest, "[") && rest)
		strscpy(symbol->module, strsep(&rest, "]"), sizeof(symbol->module));
	return 0;
}
