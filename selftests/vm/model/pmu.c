// SPDX-License-Identifier: GPL-2.0-only
/* PMUv3: six event counters and the cycle counter, in place of QEMU's own. */
#include "model.h"

#define PMCR		SYSREG(3, 3, 9, 12, 0)
#define PMCNTENSET	SYSREG(3, 3, 9, 12, 1)
#define PMCNTENCLR	SYSREG(3, 3, 9, 12, 2)
#define PMOVSCLR	SYSREG(3, 3, 9, 12, 3)
#define PMSWINC		SYSREG(3, 3, 9, 12, 4)
#define PMCEID0		SYSREG(3, 3, 9, 12, 6)
#define PMCEID1		SYSREG(3, 3, 9, 12, 7)
#define PMCCNTR		SYSREG(3, 3, 9, 13, 0)
#define PMXEVTYPER	SYSREG(3, 3, 9, 13, 1)
#define PMXEVCNTR	SYSREG(3, 3, 9, 13, 2)
#define PMINTENSET	SYSREG(3, 0, 9, 14, 1)
#define PMINTENCLR	SYSREG(3, 0, 9, 14, 2)
#define PMOVSSET	SYSREG(3, 3, 9, 14, 3)
#define PMMIR		SYSREG(3, 0, 9, 14, 6)
#define PMEVCNTR(n)	(SYSREG(3, 3, 14, 8, 0) + (n))
#define PMEVTYPER(n)	(SYSREG(3, 3, 14, 12, 0) + (n))	/* number 31 is PMCCFILTR */

/* The model's own register, which a test reads. */
#define TYPE_WRITES	SYSREG(3, 3, 15, 0, 0)

#define PMCR_E		BIT_ULL(0)
#define PMCR_P		BIT_ULL(1)
#define PMCR_C		BIT_ULL(2)
#define PMCR_DP		BIT_ULL(5)
#define PMCR_LC		BIT_ULL(6)
#define PMCR_LP		BIT_ULL(7)
#define PMCR_FZO	BIT_ULL(9)
#define PMCR_FZS	BIT_ULL(32)
#define PMCR_N1_ID	0x410c0000

#define TYPE_EVENT	BITS(15, 0)
#define TYPE_NSH	BIT_ULL(27)
#define TYPE_U		BIT_ULL(30)
#define TYPE_P		BIT_ULL(31)

#define EVENT_SW_INCR	0x00
#define EVENT_CYCLES	0x11
#define EVENT_CHAIN	0x1e

#define EVENT_COUNTERS	(BIT(PMU_COUNTERS) - 1)
#define ALL_COUNTERS	(EVENT_COUNTERS | BIT(PMU_CYCLE_COUNTER))

#define STUCK_COUNTER	2
#define STUCK_BIT	BIT_ULL(7)

/* Writes of PMEVTYPER and PMCCFILTR, by all cores. */
static uint64_t type_writes;

static uint64_t width_mask(const struct core *core, int n)
{
	return core->is_v3 || n == PMU_CYCLE_COUNTER ? UINT64_MAX : UINT32_MAX;
}

static uint64_t overflow_mask(const struct pmu *pmu, int n)
{
	return pmu->pmcr & (n == PMU_CYCLE_COUNTER ? PMCR_LC : PMCR_LP) ? UINT64_MAX : UINT32_MAX;
}

static bool counts(const struct pmu *pmu, int n, unsigned int event)
{
	return (pmu->counting & EVENT_COUNTERS & BIT(n)) &&
	       (pmu->counters[n].type & TYPE_EVENT) == event;
}

static void add(struct core *core, int n, uint64_t amount)
{
	struct pmu *pmu = &core->pmu;
	struct counter *counter = &pmu->counters[n];
	bool overflows = amount > (~counter->value & overflow_mask(pmu, n));

	counter->value = (counter->value + amount) & width_mask(core, n);
	if (!overflows)
		return;
	pmu->overflows |= BIT(n);
	if (n % 2 == 0 && !(pmu->pmcr & PMCR_LP) && counts(pmu, n + 1, EVENT_CHAIN))
		add(core, n + 1, 1);
}

/* A thread's sibling keeps the core's clock running, at a cycle a nanosecond. */
static void count_sleep(struct core *core)
{
	uint64_t ticks = core_timestamp(core, true) - core->pmu.asleep_since;

	core->pmu.asleep_since = 0;
	add(core, PMU_CYCLE_COUNTER, ticks * gt_cntfrq_period_ns(env_archcpu(core->env)));
}

/* Only with SMT. The wait is taken to end at the next exception or access to the PMU. */
void pmu_wfi(CPUARMState *env)
{
	struct core *core = env->model_core;

	if ((core->pmu.counting & BIT(PMU_CYCLE_COUNTER)) && !core->pmu.asleep_since)
		core->pmu.asleep_since = core_timestamp(core, true);
}

/* Bring the counters up to date with the tallies. */
void pmu_catch_up(struct core *core)
{
	if (unlikely(core->pmu.asleep_since))
		count_sleep(core);
	for_each_counter(n, core->pmu.counting) {
		struct counter *counter = &core->pmu.counters[n];
		uint64_t total;

		if (!counter->event)
			continue;
		total = event_total(core, counter->event);
		add(core, n, total - counter->seen);
		counter->seen = total;
	}
}

static bool counts_at_level(uint64_t type, int el)
{
	return el == 2 ? type & TYPE_NSH : !(type & (el ? TYPE_P : TYPE_U));
}

static uint32_t running_counters(const struct core *core)
{
	const struct pmu *pmu = &core->pmu;
	bool frozen = ((pmu->pmcr & PMCR_FZO) && (pmu->overflows & EVENT_COUNTERS)) ||
		      ((pmu->pmcr & PMCR_FZS) && spe_freezes_pmu(core));

	if (!(pmu->pmcr & PMCR_E))
		return 0;
	return pmu->enabled & ~(frozen ? EVENT_COUNTERS : 0);
}

/* With skid, user code runs on for so many cycles after an overflow. */
static bool irq_level(struct core *core)
{
	struct pmu *pmu = &core->pmu;
	uint64_t now = core->tally[T_CYCLES];
	bool level = (pmu->pmcr & PMCR_E) && (pmu->overflows & pmu->interrupts) &&
		     !model_switches.lost_pmu_irq;

	if (!level || pmu->irq || core->el) {
		pmu->irq_due = 0;
		return level;
	}
	pmu->irq_due = pmu->irq_due ?: now + model_switches.skid;
	if (now >= pmu->irq_due)
		return true;
	pmu->deadline = MIN(pmu->deadline, pmu->irq_due);
	return false;
}

/* Returns whether any counter needs to see instructions. */
bool pmu_update(struct core *core)
{
	struct pmu *pmu = &core->pmu;
	uint64_t cycles = UINT32_MAX;
	bool watch = false;

	pmu->counting = 0;
	for_each_counter(n, running_counters(core)) {
		struct counter *counter = &pmu->counters[n];
		uint64_t room = ~counter->value & overflow_mask(pmu, n);

		if (!counts_at_level(counter->type, core->el))
			continue;
		pmu->counting |= BIT(n);
		if (!counter->event)
			continue;
		counter->seen = event_total(core, counter->event);
		cycles = MIN(cycles, room / event_most_per_cycle(counter->event));
		watch = true;
	}
	pmu->deadline = core->tally[T_CYCLES] + cycles;
	core_set_irq(core, env_archcpu(core->env)->pmu_interrupt, &pmu->irq, irq_level(core));
	return watch;
}

static void set_type(struct core *core, int n, uint64_t type)
{
	struct counter *counter = &core->pmu.counters[n];
	bool cycles = n == PMU_CYCLE_COUNTER;
	const struct event *event = event_find(core, cycles ? EVENT_CYCLES : type & TYPE_EVENT);

	counter->type = type & (TYPE_P | TYPE_U | (cycles ? 0 : TYPE_EVENT) |
				(arm_feature(core->env, ARM_FEATURE_EL2) ? TYPE_NSH : 0));
	counter->event = event && event->tallies[0] ? event : NULL;
}

static void set_pmcr(struct core *core, uint64_t value)
{
	uint64_t writable = PMCR_E | PMCR_DP | PMCR_LC;
	uint32_t zeroed = (value & PMCR_P ? EVENT_COUNTERS : 0) |
			  (value & PMCR_C ? BIT(PMU_CYCLE_COUNTER) : 0);

	/* Without AArch32, the cycle counter is always long. */
	if (core->is_v3) {
		writable |= PMCR_LP | PMCR_FZO | (core->has_spe ? PMCR_FZS : 0);
		value |= PMCR_LC;
	}
	core->pmu.pmcr = value & writable;
	for_each_counter(n, zeroed)
		core->pmu.counters[n].value = 0;
}

/* Turn the other names of a counter's registers into PMEVCNTR(n) or PMEVTYPER(n), or into 0. */
static uint32_t unalias(const struct core *core, uint32_t reg)
{
	unsigned int selected = core->env->cp15.c9_pmselr & 31;

	switch (reg) {
	case PMCCNTR:
		return PMEVCNTR(PMU_CYCLE_COUNTER);
	case PMXEVCNTR:
		return BIT(selected) & EVENT_COUNTERS ? PMEVCNTR(selected) : 0;
	case PMXEVTYPER:
		return BIT(selected) & ALL_COUNTERS ? PMEVTYPER(selected) : 0;
	default:
		return reg;
	}
}

static uint64_t pmu_read(struct core *core, uint32_t reg)
{
	struct pmu *pmu = &core->pmu;

	pmu_catch_up(core);
	reg = unalias(core, reg);
	switch (reg) {
	case PMCR:
		return pmu->pmcr | PMU_COUNTERS << 11 | (core->is_v3 ? 0 : PMCR_N1_ID);
	case PMCNTENSET:
	case PMCNTENCLR:
		return pmu->enabled;
	case PMINTENSET:
	case PMINTENCLR:
		return pmu->interrupts;
	case PMOVSSET:
	case PMOVSCLR:
		return pmu->overflows;
	case PMCEID0:
		return event_pmceid(core, 0);
	case PMCEID1:
		return event_pmceid(core, 32);
	case PMMIR:
		return event_pmmir();
	case TYPE_WRITES:
		return qatomic_read(&type_writes);
	case PMEVCNTR(0) ... PMEVCNTR(31):
		if (model_switches.stuck_bit && reg == PMEVCNTR(STUCK_COUNTER))
			return pmu->counters[STUCK_COUNTER].value & ~STUCK_BIT;
		return pmu->counters[reg - PMEVCNTR(0)].value;
	case PMEVTYPER(0) ... PMEVTYPER(31):
		return pmu->counters[reg - PMEVTYPER(0)].type;
	default:
		return 0;
	}
}

/* The counter that a write to counter @n reaches. */
static int written_counter(int n)
{
	return model_switches.shifted_writes && n < PMU_COUNTERS ? (n + 1) % PMU_COUNTERS : n;
}

static void set_value(struct core *core, int n, uint64_t value)
{
	core->pmu.counters[n].value = value & width_mask(core, n);
}

static void pmu_write(struct core *core, uint32_t reg, uint64_t value)
{
	uint32_t counters = value & ALL_COUNTERS;
	struct pmu *pmu = &core->pmu;

	reg = unalias(core, reg);
	switch (reg) {
	case PMCR:
		set_pmcr(core, value);
		break;
	case PMCNTENSET:
		pmu->enabled |= counters;
		break;
	case PMCNTENCLR:
		pmu->enabled &= ~counters;
		break;
	case PMINTENSET:
		pmu->interrupts |= counters;
		break;
	case PMINTENCLR:
		pmu->interrupts &= ~counters;
		break;
	case PMOVSSET:
		pmu->overflows |= counters;
		break;
	case PMOVSCLR:
		pmu->overflows &= ~counters;
		break;
	case PMSWINC:
		for_each_counter(n, counters)
			if (counts(pmu, n, EVENT_SW_INCR))
				add(core, n, 1);
		break;
	case PMEVCNTR(0) ... PMEVCNTR(31):
		set_value(core, written_counter(reg - PMEVCNTR(0)), value);
		break;
	case PMEVTYPER(0) ... PMEVTYPER(31):
		qatomic_inc(&type_writes);
		set_type(core, written_counter(reg - PMEVTYPER(0)), value);
		break;
	}
}

void pmu_power_up(struct core *core)
{
	struct pmu *pmu = &core->pmu;

	set_pmcr(core, core_random(core) & ~PMCR_E);
	pmu->enabled = core_random(core) & ALL_COUNTERS;
	pmu->interrupts = core_random(core) & ALL_COUNTERS;
	pmu->overflows = core_random(core) & ALL_COUNTERS;
	pmu->counting = 0;
	pmu->asleep_since = 0;
	for_each_counter(n, ALL_COUNTERS) {
		set_value(core, n, core_random(core));
		set_type(core, n, core_random(core));
	}
}

void pmu_define_registers(struct core *core)
{
	static const struct unit unit = { pmu_read, pmu_write };
	static const uint32_t registers[] = {
		PMCR, PMCNTENSET, PMCNTENCLR, PMOVSCLR, PMSWINC, PMCEID0, PMCEID1, PMCCNTR,
		PMXEVTYPER, PMXEVCNTR, PMINTENSET, PMINTENCLR, PMOVSSET, PMMIR,
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		register_take_over(core, &unit, registers[i]);
	for_each_counter(n, ALL_COUNTERS) {
		register_take_over(core, &unit, PMEVCNTR(n));
		register_take_over(core, &unit, PMEVTYPER(n));
	}
	register_define(core, &unit, "TYPE_WRITES", TYPE_WRITES, PL0_R);
}
