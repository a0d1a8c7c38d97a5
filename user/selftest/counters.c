// SPDX-License-Identifier: GPL-2.0-only
/* Self-tests of each counter. Their answers are exact, on any core. */
#include "reg/probe.h"
#include "selftest/counters.h"

#define CYCLE_COUNTER	31
#define SPIN		20000
#define USER_ITERATIONS	20000

#define for_each_counter(n, check) \
	for (unsigned int n = 0; (n) < (check)->cpu->nr_counters; (n)++)

/* The general counters, and then the cycle counter. */
#define for_all_counters(n, check)							\
	for (unsigned int n = (check)->cpu->nr_counters ? 0 : CYCLE_COUNTER;		\
	     (n) <= CYCLE_COUNTER;							\
	     (n) = (n) + 1 == (check)->cpu->nr_counters ? CYCLE_COUNTER : (n) + 1)

static u16 count_register(unsigned int n)
{
	return n == CYCLE_COUNTER ? ARMPMU_X_PMCCNTR_EL0 : ARMPMU_X_PMEVCNTR(n);
}

#define NAME_OF(n) (pmux_register_of(count_register(n)).name)

static unsigned int width_of(const struct pmux_check *check, unsigned int n)
{
	u64 version = ARMPMU_X_GET(ID_AA64DFR0_EL1, PMUVer, check->cpu->dfr0);

	return n == CYCLE_COUNTER || version >= ARMPMU_X_PMUVER_64_BIT ? 64 : 32;
}

void pmux_plan_quiet_pmu(struct pmux_batch *batch, u64 pmcr)
{
	pmux_batch_write(batch, ARMPMU_X_PMCNTENCLR_EL0, UINT32_MAX);
	pmux_batch_write(batch, ARMPMU_X_PMINTENCLR_EL1, UINT32_MAX);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_PMOVSCLR_EL0, UINT32_MAX);
	pmux_batch_write(batch, ARMPMU_X_PMCR_EL0,
			 pmcr | ARMPMU_X_BITS(PMCR_EL0, E) | ARMPMU_X_BITS(PMCR_EL0, LC));
}

void pmux_plan_counter(struct pmux_batch *batch, unsigned int n, u64 type, u64 value)
{
	if (n == CYCLE_COUNTER)
		pmux_batch_write(batch, ARMPMU_X_PMCCFILTR_EL0, type & ~ARMPMU_X_BITS(TYPE, evtCount));
	else
		pmux_batch_write(batch, ARMPMU_X_PMEVTYPER(n), type);
	pmux_batch_write(batch, count_register(n), value);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_PMCNTENSET_EL0, BIT_ULL(n));
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
}

size_t pmux_plan_counter_stop(struct pmux_batch *batch, unsigned int n)
{
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_PMCNTENCLR_EL0, BIT_ULL(n));
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	return pmux_batch_read(batch, count_register(n));
}

void pmux_test_pmu_width(struct pmux_check *check)
{
	for_all_counters(n, check) {
		struct pmux_register reg = pmux_register_of(count_register(n));
		struct pmux_reg_probe probe;

		pmux_reg_probe_plan(&probe, pmux_check_batch(check), &reg, UINT64_MAX);
		if (!pmux_check_run(check, 0))
			return;
		pmux_reg_probe_evaluate(&probe, &check->batch);
		pmux_expect_bits(check, probe.writable, GENMASK_ULL(width_of(check, n) - 1, 0),
				 "%s: bits that hold both 0 and 1", reg.name);
	}
}

/* One software increment of 2^bit - 1 must carry all the way. */
static void check_carries(struct pmux_check *check, unsigned int n)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	unsigned int width = width_of(check, n), bit;
	size_t reads[64];

	pmux_plan_quiet_pmu(batch, 0);
	pmux_plan_counter(batch, n, PMUX_ALL_LEVELS | PMUX_EVENT_SW_INCR, 0);
	for (bit = 0; bit < width; bit++) {
		pmux_batch_write(batch, count_register(n), BIT_ULL(bit) - 1);
		pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		pmux_batch_write(batch, ARMPMU_X_PMSWINC_EL0, BIT_ULL(n));
		pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		reads[bit] = pmux_batch_read(batch, count_register(n));
	}
	if (!pmux_check_run(check, 0))
		return;
	for (bit = 0; bit < width - 1; bit++)
		if (pmux_check_result(check, reads[bit]) != BIT_ULL(bit))
			break;
	pmux_expect_bits(check, pmux_check_result(check, reads[bit]), BIT_ULL(bit),
			 "%s: a carry into bit %u", NAME_OF(n), bit);
}

void pmux_test_pmu_increment(struct pmux_check *check)
{
	struct pmux_batch *batch;
	size_t cycles;

	for_each_counter(n, check)
		check_carries(check, n);
	batch = pmux_check_batch(check);
	pmux_plan_quiet_pmu(batch, 0);
	pmux_plan_counter(batch, CYCLE_COUNTER, PMUX_ALL_LEVELS, 0);
	pmux_batch_spin(batch, ARMPMU_X_RAW_LOOP_PLAIN, SPIN);
	cycles = pmux_plan_counter_stop(batch, CYCLE_COUNTER);
	/* No core retires more than 16 of these dependent instructions in a cycle. */
	if (pmux_check_run(check, 0))
		pmux_expect_range(check, pmux_check_result(check, cycles), SPIN / 16, UINT64_MAX,
				  "PMCCNTR_EL0: cycles of %d instructions", SPIN);
}

/* Start 5 short of the wrap at @bits, and add 4, then 4 more. */
static void check_wrap(struct pmux_check *check, unsigned int n, unsigned int bits)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	u64 start = GENMASK_ULL(bits - 1, 0) - 4;
	size_t flags[2], count;

	pmux_plan_quiet_pmu(batch, bits == 64 ? ARMPMU_X_BITS(PMCR_EL0, LP) : 0);
	pmux_plan_counter(batch, n, PMUX_ALL_LEVELS | PMUX_EVENT_SW_INCR, start);
	for (int i = 0; i < 8; i++) {
		pmux_batch_write(batch, ARMPMU_X_PMSWINC_EL0, BIT_ULL(n));
		pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		flags[i / 4] = pmux_batch_read(batch, ARMPMU_X_PMOVSSET_EL0);
	}
	count = pmux_plan_counter_stop(batch, n);
	if (!pmux_check_run(check, 0))
		return;
	pmux_expect_bits(check, (u32)pmux_check_result(check, flags[0]), 0,
			 "%s: flags before the wrap at %u bits", NAME_OF(n), bits);
	pmux_expect_bits(check, (u32)pmux_check_result(check, flags[1]), BIT_ULL(n),
			 "%s: flags after it", NAME_OF(n));
	pmux_expect_bits(check, pmux_check_result(check, count),
			 (start + 8) & GENMASK_ULL(width_of(check, n) - 1, 0),
			 "%s: the count after it", NAME_OF(n));
}

void pmux_test_pmu_overflow(struct pmux_check *check)
{
	struct pmux_batch *batch;
	size_t flags;

	for_each_counter(n, check)
		for (unsigned int bits = 32; bits <= width_of(check, n); bits += 32)
			check_wrap(check, n, bits);
	batch = pmux_check_batch(check);
	pmux_plan_quiet_pmu(batch, 0);
	pmux_plan_counter(batch, CYCLE_COUNTER, PMUX_ALL_LEVELS, UINT64_MAX - SPIN / 32);
	pmux_batch_spin(batch, ARMPMU_X_RAW_LOOP_PLAIN, SPIN);
	pmux_plan_counter_stop(batch, CYCLE_COUNTER);
	flags = pmux_batch_read(batch, ARMPMU_X_PMOVSSET_EL0);
	if (pmux_check_run(check, 0))
		pmux_expect_bits(check, (u32)pmux_check_result(check, flags), BIT_ULL(CYCLE_COUNTER),
				 "PMCCNTR_EL0: flags after the wrap");
}

/* The suite has pinned this thread to the CPU under test. */
static void spin_in_user_space(void)
{
	for (int i = 0; i < USER_ITERATIONS; i++)
		asm volatile("");
}

/* Count cycles over a spin in the kernel, and then over one in user space as well. */
static void check_level(struct pmux_check *check, u64 filter, const char *name, bool in_kernel,
			bool anywhere)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	size_t reads[CYCLE_COUNTER + 1] = {};

	pmux_plan_quiet_pmu(batch, 0);
	for_all_counters(n, check)
		pmux_plan_counter(batch, n, filter | PMUX_EVENT_CYCLES, 0);
	pmux_batch_spin(batch, ARMPMU_X_RAW_LOOP_PLAIN, SPIN);
	for_all_counters(n, check)
		reads[n] = pmux_batch_read(batch, count_register(n));
	if (!pmux_check_run(check, ARMPMU_X_RAW_HOLD))
		return;
	for_all_counters(n, check)
		pmux_expect_range(check, pmux_check_result(check, reads[n]), in_kernel,
				  in_kernel ? UINT64_MAX : 0, "%s, for %s: cycles in the kernel",
				  NAME_OF(n), name);

	spin_in_user_space();
	batch = pmux_check_batch(check);
	for_all_counters(n, check)
		reads[n] = pmux_plan_counter_stop(batch, n);
	if (!pmux_check_run(check, ARMPMU_X_RAW_HOLD))
		return;
	for_all_counters(n, check)
		pmux_expect_range(check, pmux_check_result(check, reads[n]), anywhere,
				  anywhere ? UINT64_MAX : 0, "%s, for %s: and in user space",
				  NAME_OF(n), name);
}

void pmux_test_pmu_levels(struct pmux_check *check)
{
	const u64 no_user = ARMPMU_X_BITS(TYPE, U), no_el1 = ARMPMU_X_BITS(TYPE, P);

	check_level(check, no_el1, "user space", false, true);
	check_level(check, no_user | PMUX_ALL_LEVELS, "the kernel", true, true);
	check_level(check, no_user | no_el1, "neither", false, false);
}
