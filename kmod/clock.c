// SPDX-License-Identifier: GPL-2.0-only
/* How SPE's timestamps, in ticks of the generic timer, map to the time of samples. */
#include <linux/clocksource.h>
#include <linux/irqflags.h>
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <asm/arch_timer.h>

#include "file.h"

/* sched_clock() is scaled for this span. The same scale keeps the two from drifting apart. */
#define SCALE_SECONDS	3600

int armpmu_x_get_clock(struct armpmu_x_file *file, void *argument)
{
	struct armpmu_x_clock *clock = argument;
	u64 virtual, physical;
	unsigned long flags;

	clock->frequency = arch_timer_get_cntfrq();
	if (!clock->frequency) /* firmware's job */
		return -ENODEV;
	clocks_calc_mult_shift(&clock->mult, &clock->shift, clock->frequency, NSEC_PER_SEC,
			       SCALE_SECONDS);

	local_irq_save(flags);
	virtual = __arch_counter_get_cntvct();
	clock->now = sched_clock();
	physical = __arch_counter_get_cntpct();
	local_irq_restore(flags);

	clock->zero_virtual = clock->now - mul_u64_u32_shr(virtual, clock->mult, clock->shift);
	clock->zero_physical = clock->now - mul_u64_u32_shr(physical, clock->mult, clock->shift);
	return 0;
}
