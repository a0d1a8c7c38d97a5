// SPDX-License-Identifier: GPL-2.0-only
/* Uncore counters have no software increment, so these tests count the unit's own cycles. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "events/pmus.h"
#include "reg/probe.h"
#include "selftest/uncore.h"
#include "util/alloc.h"

#define DSU_CYCLE_COUNTER	31
#define DSU_CYCLES		0x11
#define DSU_L3D_CACHE		0x2b
#define DMC_CYCLES		0
#define DMC_RDWR		0x12

#define SPIN		100000
/* Just short of the wrap, for a counter of either width. */
#define NEAR_WRAP	(UINT64_MAX - 15)
#define WAIT_STEP_US	1000
#define WAIT_STEPS	500
#define LINE_BYTES	64

struct counter {
	char name[40];
	unsigned int number;
	u16 value, flags;	/* registers */
	u16 control;		/* likewise, but 0 on a DSU */
	u32 flag;		/* its bit in @flags */
};

struct counters {
	struct counter *list;
	size_t count;
};

static bool is_dsu(const struct pmux_check *check)
{
	return check->units == ARMPMU_X_UNIT_DSU;
}

static void add_dsu_counter(struct counters *counters, unsigned int n)
{
	struct counter *counter = pmux_array_push(counters->list, counters->count);

	*counter = (struct counter){
		.number = n, .flags = ARMPMU_X_CLUSTERPMOVSSET_EL1, .flag = 1U << n,
		.value = n == DSU_CYCLE_COUNTER ? ARMPMU_X_CLUSTERPMCCNTR_EL1 :
						  ARMPMU_X_CLUSTERPMXEVCNTR_EL1,
	};
	if (n == DSU_CYCLE_COUNTER)
		strcpy(counter->name, "CLUSTERPMCCNTR_EL1");
	else
		snprintf(counter->name, sizeof(counter->name), "DSU counter %u", n);
}

/* A DSU-120 has no cycle counter, and that register then reads as zero. */
static void find_dsu_counters(struct pmux_check *check, struct counters *counters)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	size_t control = pmux_batch_read(batch, ARMPMU_X_CLUSTERPMCR_EL1), cycles;

	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCR_EL1, 0);
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCCNTR_EL1, UINT64_MAX);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	cycles = pmux_batch_read(batch, ARMPMU_X_CLUSTERPMCCNTR_EL1);
	if (!pmux_check_run(check, 0))
		return;
	for (u64 n = 0; n < ARMPMU_X_GET(CLUSTERPMCR_EL1, N, pmux_check_result(check, control)); n++)
		add_dsu_counter(counters, n);
	pmux_expect_some(check, counters->count, "CLUSTERPMCR_EL1.N: event counters");
	if (pmux_check_result(check, cycles))
		add_dsu_counter(counters, DSU_CYCLE_COUNTER);
}

static void add_dmc_counter(struct counters *counters, unsigned int controller, unsigned int n)
{
	struct counter *counter = pmux_array_push(counters->list, counters->count);
	u16 base = ARMPMU_X_DMC_ENCODING(controller, 0);
	bool clkdiv2 = n < ARMPMU_X_DMC_CLKDIV2_COUNTERS;

	*counter = (struct counter){
		.number = n,
		.value = base + ARMPMU_X_DMC_OF_COUNTER(ARMPMU_X_DMC0_VALUE0, n),
		.control = base + ARMPMU_X_DMC_OF_COUNTER(ARMPMU_X_DMC0_CONTROL0, n),
		.flags = base + (clkdiv2 ? ARMPMU_X_DMC0_OVERFLOW_CLKDIV2 : ARMPMU_X_DMC0_OVERFLOW_CLK),
		.flag = 1U << n % ARMPMU_X_DMC_CLKDIV2_COUNTERS,
	};
	snprintf(counter->name, sizeof(counter->name), "%s", pmux_register_of(counter->value).name);
}

/* The first controller must be there. The module leaves out the reads of those that are not. */
static void find_dmc_counters(struct pmux_check *check, struct counters *counters)
{
	struct pmux_batch *batch = pmux_check_batch(check);

	for (unsigned int i = 0; i < ARMPMU_X_MAX_DMCS; i++)
		pmux_batch_add(batch, (struct armpmu_x_raw_op){
			.type = ARMPMU_X_RAW_READ, .flags = i ? ARMPMU_X_RAW_OP_OPTIONAL : 0,
			.target = ARMPMU_X_DMC_ENCODING(i, 0) + ARMPMU_X_DMC0_VALUE0,
		});
	if (!pmux_check_run(check, 0))
		return;
	for (unsigned int i = 0; i < ARMPMU_X_MAX_DMCS; i++)
		for (unsigned int n = 0; n < ARMPMU_X_DMC_COUNTERS && !batch->ops[i].reason; n++)
			add_dmc_counter(counters, i, n);
}

static struct counters find_counters(struct pmux_check *check)
{
	struct counters counters = {};

	if (is_dsu(check))
		find_dsu_counters(check, &counters);
	else
		find_dmc_counters(check, &counters);
	return counters;
}

static void check_each(struct pmux_check *check,
		       void (*check_one)(struct pmux_check *check, const struct counter *counter))
{
	struct counters counters = find_counters(check);

	pmux_array_for_each(counter, counters.list, counters.count)
		if (!check->skipped && !check->refusal.code)
			check_one(check, counter);
	free(counters.list);
}

/* Stop @counter, clear the flags, and make its registers the ones that the next steps reach. */
static void plan_quiet(struct pmux_batch *batch, const struct counter *counter)
{
	if (counter->control) {
		pmux_batch_write(batch, counter->control, 0);
		pmux_batch_write(batch, counter->flags, 0);
		return;
	}
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCNTENCLR_EL1, UINT32_MAX);
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMINTENCLR_EL1, UINT32_MAX);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMOVSCLR_EL1, UINT32_MAX);
	if (counter->number != DSU_CYCLE_COUNTER)
		pmux_batch_write(batch, ARMPMU_X_CLUSTERPMSELR_EL1, counter->number);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
}

static void plan_start(struct pmux_batch *batch, const struct counter *counter, u16 event, u64 value)
{
	plan_quiet(batch, counter);
	pmux_batch_write(batch, counter->value, value);
	if (counter->control) {
		pmux_batch_write(batch, counter->control, ARMPMU_X_BITS(DMC_CONTROL, ENABLE) |
				 ARMPMU_X_PUT(DMC_CONTROL, EVENT, event));
		return;
	}
	if (counter->number != DSU_CYCLE_COUNTER)
		pmux_batch_write(batch, ARMPMU_X_CLUSTERPMXEVTYPER_EL1, event);
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCR_EL1, ARMPMU_X_BITS(CLUSTERPMCR_EL1, E));
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMINTENSET_EL1, counter->flag);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCNTENSET_EL1, counter->flag);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
}

/* Returns the step that reads the value. The next reads the flags. */
static size_t plan_stop(struct pmux_batch *batch, const struct counter *counter)
{
	if (counter->control)
		pmux_batch_write(batch, counter->control, 0);
	else
		pmux_batch_write(batch, ARMPMU_X_CLUSTERPMCNTENCLR_EL1, counter->flag);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_read(batch, counter->value);
	return pmux_batch_read(batch, counter->flags) - 1;
}

static size_t plan_cycles(struct pmux_batch *batch, const struct counter *counter, u64 value)
{
	plan_start(batch, counter, counter->control ? DMC_CYCLES : DSU_CYCLES, value);
	pmux_batch_spin(batch, ARMPMU_X_RAW_LOOP_PLAIN, SPIN);
	return plan_stop(batch, counter);
}

/* A DSU's event counters have 32 bits, or 64 from the DSU-110 on. No ID field says which. */
static void check_width(struct pmux_check *check, const struct counter *counter)
{
	struct pmux_register reg = pmux_register_of(counter->value);
	struct pmux_batch *batch = pmux_check_batch(check);
	struct pmux_reg_probe probe;
	bool wide;

	plan_quiet(batch, counter);
	pmux_reg_probe_plan(&probe, batch, &reg, UINT64_MAX);
	if (!pmux_check_run(check, 0))
		return;
	pmux_reg_probe_evaluate(&probe, batch);
	wide = counter->number == DSU_CYCLE_COUNTER || probe.writable >> 32;
	pmux_expect_bits(check, probe.writable, wide ? UINT64_MAX : UINT32_MAX,
			 "%s: bits that hold 0 and 1", counter->name);
}

void pmux_test_uncore_width(struct pmux_check *check)
{
	check_each(check, check_width);
}

static void check_overflow(struct pmux_check *check, const struct counter *counter)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	size_t from_zero = plan_cycles(batch, counter, 0);
	size_t wrapped = plan_cycles(batch, counter, NEAR_WRAP);

	if (!pmux_check_run(check, 0))
		return;
	pmux_expect_some(check, pmux_check_result(check, from_zero), "%s: cycles of a loop",
			 counter->name);
	pmux_expect_bits(check, pmux_check_result(check, from_zero + 1), 0,
			 "%s: flags with no wrap", counter->name);
	pmux_expect_bits(check, pmux_check_result(check, wrapped + 1), counter->flag,
			 "%s: flags after the wrap", counter->name);
	pmux_expect_range(check, pmux_check_result(check, wrapped), 0, (u32)NEAR_WRAP - 1,
			  "%s: the count after it", counter->name);
}

void pmux_test_uncore_overflow(struct pmux_check *check)
{
	check_each(check, check_overflow);
}

/* The module masks the interrupt of a held unit after the first, until the file is closed. */
static void check_interrupt(struct pmux_check *check, const struct counter *counter)
{
	if (check->failed)
		return;
	plan_cycles(pmux_check_batch(check), counter, NEAR_WRAP);
	for (int step = 0; step < WAIT_STEPS; step++) {
		if (!pmux_check_run(check, ARMPMU_X_RAW_HOLD))
			return;
		if (check->batch.outcome.uncore_interrupts || step == WAIT_STEPS - 1)
			break;
		usleep(WAIT_STEP_US);
		pmux_batch_read(pmux_check_batch(check), counter->flags);
	}
	pmux_expect_count(check, check->batch.outcome.uncore_interrupts, 1,
			  "%s: interrupts for an overflow", counter->name);
	pmux_session_close(&check->session);
	pmux_check_call(check, &check->session, pmux_session_open(&check->session));
}

static bool module_is_driver(const struct pmux_check *check)
{
	glob_t paths = {};
	bool found = !glob(is_dsu(check) ? PMUX_PMU_DIRECTORY "/armpmu_x_dsu_*" :
					   PMUX_PMU_DIRECTORY "/armpmu_x_dmc620_*",
			   GLOB_NOSORT, NULL, &paths);

	globfree(&paths);
	return found;
}

void pmux_test_uncore_interrupt(struct pmux_check *check)
{
	if (module_is_driver(check)) {
		check_each(check, check_interrupt);
		return;
	}
	/* This finds any other reason first. */
	free(find_counters(check).list);
	if (!check->skipped && !check->failed)
		pmux_check_skip(check, "the module is not this unit's driver, so has no handler%s",
				is_dsu(check) ? ": that needs firmware_allows=dsu" : "");
}

static bool dsu_has_l3d_cache(struct pmux_check *check)
{
	size_t events = pmux_batch_read(pmux_check_batch(check), ARMPMU_X_CLUSTERPMCEID1_EL1);

	if (!pmux_check_run(check, 0))
		return false;
	if (!(pmux_check_result(check, events) & BIT_ULL(DSU_L3D_CACHE - 32)))
		pmux_check_skip(check, "this DSU has no l3d_cache event");
	return !check->skipped;
}

/* The sum of each unit's counter 0, over a read of each line of @array. */
static u64 count_stream(struct pmux_check *check, const struct counters *counters,
			const volatile char *array, size_t bytes)
{
	size_t reads[ARMPMU_X_MAX_DMCS], nr_reads = 0;
	u64 sum = 0;

	pmux_array_for_each(counter, counters->list, counters->count)
		if (!counter->number)
			plan_start(pmux_check_batch(check), counter,
				   is_dsu(check) ? DSU_L3D_CACHE : DMC_RDWR, 0);
	if (!pmux_check_run(check, ARMPMU_X_RAW_HOLD))
		return 0;
	for (size_t offset = 0; offset < bytes; offset += LINE_BYTES)
		(void)array[offset];
	pmux_array_for_each(counter, counters->list, counters->count)
		if (!counter->number)
			reads[nr_reads++] = plan_stop(pmux_check_batch(check), counter);
	if (!pmux_check_run(check, ARMPMU_X_RAW_HOLD))
		return 0;
	while (nr_reads--)
		sum += pmux_check_result(check, reads[nr_reads]);
	return sum;
}

/*
 * The array is several times a level 2 cache for a DSU, and twice an Altra's system cache for the
 * memory controllers. The units count the whole machine's traffic, so there is no upper bound.
 */
void pmux_test_uncore_traffic(struct pmux_check *check)
{
	size_t bytes = (size_t)(is_dsu(check) ? 16 : 64) << 20;
	struct counters counters = find_counters(check);
	char *array = MAP_FAILED;

	if (counters.count && (!is_dsu(check) || dsu_has_l3d_cache(check))) {
		array = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (array == MAP_FAILED)
			pmux_check_skip(check, "no memory for its array: %s", strerror(errno));
	}
	if (array != MAP_FAILED) {
		u64 sum = count_stream(check, &counters, array, bytes);

		if (!check->skipped && !check->refusal.code)
			pmux_expect_range(check, sum, bytes / LINE_BYTES / 4, UINT64_MAX,
					  "%s in a read of %zu lines",
					  is_dsu(check) ? "l3d_cache" : "rdwr of all controllers",
					  bytes / LINE_BYTES);
		munmap(array, bytes);
	}
	free(counters.list);
}
