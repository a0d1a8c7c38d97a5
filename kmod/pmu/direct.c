// SPDX-License-Identifier: GPL-2.0-only
/* Direct mode: no other driver has the PMU, so the module programs it and takes its interrupt. */
#include <linux/bitops.h>
#include <asm/irq_regs.h>

#include "core/error.h"
#include "core/irq.h"
#include "pmu/cpu.h"
#include "pmu/direct.h"
#include "pmu/regs.h"

/* This leaves out the instruction counter, which firmware may trap. */
#define ALL_COUNTERS	GENMASK(ARMPMU_X_CYCLE_COUNTER, 0)

/* The value for PMCR_EL0. */
static u64 control(const struct armpmu_x_cpu *cpu, bool running)
{
	return ARMPMU_X_PUT(PMCR_EL0, E, running) | ARMPMU_X_BITS(PMCR_EL0, LC) |
	       ARMPMU_X_PUT(PMCR_EL0, LP, cpu->caps.pmu_version >= ARMPMU_X_PMUVER_64_BIT);
}

static void disable(u64 counters)
{
	armpmu_x_write(PMCNTENCLR_EL0, counters);
	armpmu_x_write(PMINTENCLR_EL1, counters);
	isb(); /* stopped, so that no flag is set after these are cleared */
	armpmu_x_write(PMOVSCLR_EL0, counters);
	isb(); /* and the interrupt is withdrawn */
}

static void load(struct armpmu_x_counter *counter)
{
	armpmu_x_write_type(counter->index, counter->type);
	armpmu_x_write_count(counter->cpu, counter->index, counter->last);
	isb(); /* programmed before it counts */
	armpmu_x_write(PMINTENSET_EL1, BIT(counter->index));
	armpmu_x_write(PMCNTENSET_EL0, BIT(counter->index));
}

static void reset(const struct armpmu_x_cpu *cpu)
{
	disable(ALL_COUNTERS);
	armpmu_x_write(PMCR_EL0, control(cpu, true));
}

static void switch_off(const struct armpmu_x_cpu *cpu)
{
	disable(ALL_COUNTERS);
	armpmu_x_write(PMCR_EL0, control(cpu, false));
}

static u64 with_freeze(u64 pmcr, bool on_overflow)
{
	return (pmcr & ~ARMPMU_X_BITS(PMCR_EL0, FZO)) | ARMPMU_X_PUT(PMCR_EL0, FZO, on_overflow);
}

bool armpmu_x_direct_can_freeze(const struct armpmu_x_cpu *cpu)
{
	return armpmu_x_pmu_is_direct() && cpu->caps.pmu_version >= ARMPMU_X_PMUVER_FREEZES;
}

void armpmu_x_direct_freeze(const struct armpmu_x_cpu *cpu, bool on_overflow)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	if (direct->freezes == on_overflow)
		return;
	direct->freezes = on_overflow;
	armpmu_x_write(PMCR_EL0, with_freeze(armpmu_x_read(PMCR_EL0), on_overflow));
}

static irqreturn_t overflow_interrupt(int irq, void *cookie)
{
	const struct armpmu_x_direct *direct = &armpmu_x_this_pmu_cpu()->direct;
	u64 pmcr = armpmu_x_read(PMCR_EL0);
	bool froze = direct->freezes;
	u32 flags;

	/* Stop the PMU, so that the handler is not counted and siblings are read together. */
	armpmu_x_write(PMCR_EL0, pmcr & ~ARMPMU_X_BITS(PMCR_EL0, E));
	isb(); /* stopped before the flags are read */
	flags = armpmu_x_read(PMOVSCLR_EL0);
	armpmu_x_write(PMOVSCLR_EL0, flags);
	isb(); /* cleared before BRBE restarts, or it would freeze again */

	for (u32 ours = flags & direct->used; ours; ours &= ours - 1)
		armpmu_x_counter_overflow(direct->counters[__ffs(ours)], get_irq_regs(), false);

	if (direct->freezes != froze)
		pmcr = with_freeze(pmcr, direct->freezes);
	isb(); /* reloaded before they count again */
	armpmu_x_write(PMCR_EL0, pmcr);
	return IRQ_RETVAL(flags);
}

static enum armpmu_x_reason direct_unavailable_reason(const struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_irq_info info;

	if (!cpu->caps.pmu_version)
		return ARMPMU_X_REASON_ABSENT;
	if (READ_ONCE(armpmu_x_pmu_cpu(cpu)->direct.irq))
		return ARMPMU_X_REASON_NONE;
	/* If the lookup ran out of memory, leave the error to direct_get(). */
	if (armpmu_x_irq_info_find(&info, ARMPMU_X_UNIT_PMU, cpu->id))
		return ARMPMU_X_REASON_NONE;
	if (!info.irq)
		return ARMPMU_X_REASON_NO_INTERRUPT;
	return armpmu_x_irq_is_taken(&info) ? ARMPMU_X_REASON_HELD_BY_DRIVER :
					      ARMPMU_X_REASON_NONE;
}

static int direct_get(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;
	struct armpmu_x_irq_info info;
	int ret = 0;

	armpmu_x_assert_hw_locked();
	if (!direct->users)
		ret = armpmu_x_irq_info_find(&info, ARMPMU_X_UNIT_PMU, cpu->id) ?:
		      armpmu_x_irq_get(&direct->irq, &info, overflow_interrupt);
	if (ret == -EBUSY)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
	if (!ret)
		direct->users++;
	return ret;
}

static void direct_put(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	armpmu_x_assert_hw_locked();
	if (!--direct->users)
		armpmu_x_irq_put(&direct->irq);
}

void armpmu_x_direct_claim(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	if (direct->claims++)
		return;
	reset(cpu);
	armpmu_x_irq_unmask(direct->irq);
}

void armpmu_x_direct_unclaim(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	if (--direct->claims)
		return;
	switch_off(cpu);
	armpmu_x_irq_mask(direct->irq);
}

static int direct_acquire(struct armpmu_x_counter *counter)
{
	struct armpmu_x_direct *direct = &counter->pmu_cpu->direct;
	struct armpmu_x_cpu *cpu = counter->cpu;
	u32 spare = (BIT(cpu->caps.nr_counters) - 1) & ~direct->used;

	if (counter->kind == ARMPMU_X_KIND_CYCLES && !(direct->used & BIT(ARMPMU_X_CYCLE_COUNTER)))
		counter->index = ARMPMU_X_CYCLE_COUNTER;
	else if (spare)
		counter->index = __ffs(spare);
	else
		return -EBUSY;

	armpmu_x_direct_claim(cpu);
	/* The newcomer would miss events while frozen. */
	armpmu_x_direct_freeze(cpu, false);
	direct->counters[counter->index] = counter;
	direct->used |= BIT(counter->index);
	load(counter);
	return 0;
}

static void direct_release(struct armpmu_x_counter *counter)
{
	disable(BIT(counter->index));
	counter->pmu_cpu->direct.used &= ~BIT(counter->index);
	armpmu_x_direct_unclaim(counter->cpu);
}

/* Nobody else can take a counter. */
static u64 direct_absence(const struct armpmu_x_counter *counter, u64 now)
{
	return 0;
}

static bool direct_is_present(const struct armpmu_x_counter *counter)
{
	return true;
}

static u64 direct_read(struct armpmu_x_counter *counter)
{
	lockdep_assert_irqs_disabled();
	return counter->count + (u32)(armpmu_x_read_count(counter->index) - counter->last);
}

static void direct_set_type(struct armpmu_x_counter *counter, u32 type)
{
	lockdep_assert_irqs_disabled();
	counter->disturbances += !armpmu_x_change_type(counter->index, counter->type, type);
	counter->type = type;
}

static void direct_check(struct armpmu_x_counter *counter)
{
	direct_set_type(counter, counter->type);
	if (!armpmu_x_is_counting(counter->index))
		counter->disturbances++;
}

static void direct_arm(struct armpmu_x_counter *counter, u32 left, u32 period)
{
	counter->count = direct_read(counter);
	counter->last = -left;
	armpmu_x_write_count(counter->cpu, counter->index, counter->last);
}

void armpmu_x_direct_suspend(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	lockdep_assert_irqs_disabled();
	if (!direct->used)
		return;
	armpmu_x_write(PMCR_EL0, control(cpu, false));
	isb(); /* stopped before the values are read */
	for (u32 left = direct->used; left; left &= left - 1) {
		struct armpmu_x_counter *counter = direct->counters[__ffs(left)];

		direct_set_type(counter, counter->type);
		counter->count = direct_read(counter);
		counter->last = armpmu_x_read_count(counter->index);
	}
	direct->saved_overflows = armpmu_x_read(PMOVSCLR_EL0) & direct->used;
}

void armpmu_x_direct_resume(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_direct *direct = &armpmu_x_pmu_cpu(cpu)->direct;

	lockdep_assert_irqs_disabled();
	/* Registers power up unknown, so reset even an unused PMU if its interrupt is enabled. */
	if (!direct->claims)
		return;
	switch_off(cpu);
	for (u32 left = direct->used; left; left &= left - 1)
		load(direct->counters[__ffs(left)]);
	armpmu_x_write(PMOVSSET_EL0, direct->saved_overflows & direct->used);
	armpmu_x_write(PMCR_EL0, control(cpu, true));
	direct->saved_overflows = 0;
	direct->freezes = false;
}

const struct armpmu_x_pmu_ops armpmu_x_direct_ops = {
	.mode = ARMPMU_X_PMU_DIRECT,
	.unavailable_reason = direct_unavailable_reason,
	.get = direct_get,
	.put = direct_put,
	.acquire = direct_acquire,
	.release = direct_release,
	.read = direct_read,
	.absence = direct_absence,
	.is_present = direct_is_present,
	.set_type = direct_set_type,
	.check = direct_check,
	.arm = direct_arm,
};
