// SPDX-License-Identifier: GPL-2.0-only
/* Raw batches through the ABI: what is refused, what lasts, and counts across a wrap. */
#include <errno.h>
#include <unistd.h>

#include "armpmu_x_reg.h"
#include "device/raw.h"
#include "lib/board.h"

#include <kselftest_harness.h>

#define ENABLE		ARMPMU_X_BITS(PMBLIMITR_EL1, E)
#define LIMIT		0x10000
#define MARK		0x1234
#define ALL_COUNTERS	0x7fffffff

FIXTURE(raw) {
	struct pmux_session session, other;
	struct pmux_batch batch;
	unsigned int cpu;
};

FIXTURE_SETUP(raw)
{
	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_PMU);
	ASSERT_EQ(0, pmux_session_open(&self->session));
	ASSERT_EQ(0, pmux_session_open(&self->other));
}

FIXTURE_TEARDOWN(raw)
{
	if (self->session.is_open)
		pmux_raw_restore(&self->session, -1);
	pmux_session_close(&self->session);
	pmux_session_close(&self->other);
	pmux_batch_free(&self->batch);
}

/* Run the batch and empty it. Returns the reason for its refusal, or 0. */
static u32 run_as(struct _test_data_raw *self, struct pmux_session *session, u32 flags)
{
	int ret;

	self->batch.flags = flags;
	ret = pmux_batch_run(&self->batch, session, self->cpu);
	pmux_batch_free(&self->batch);
	return ret ? session->refusal.reason ?: UINT32_MAX : 0;
}

static u32 run(struct _test_data_raw *self, u32 flags)
{
	return run_as(self, &self->session, flags);
}

static u64 peek(struct _test_data_raw *self, u16 encoding)
{
	struct pmux_batch batch = {};
	u64 value;

	pmux_batch_read(&batch, encoding);
	value = pmux_batch_run(&batch, &self->session, self->cpu) ? 0 : pmux_batch_result(&batch, 0);
	pmux_batch_free(&batch);
	return value;
}

static u32 poke(struct _test_data_raw *self, struct pmux_session *session, u64 value, u32 flags)
{
	pmux_batch_write(&self->batch, ARMPMU_X_PMEVCNTR(0), value);
	return run_as(self, session, flags);
}

TEST_F(raw, malformed_steps_are_refused)
{
	static const struct {
		struct armpmu_x_raw_op op;
		u32 reason;
	} cases[] = {
		{ {}, ARMPMU_X_REASON_MALFORMED },
		{ { .type = ARMPMU_X_RAW_COLLECT + 1 }, ARMPMU_X_REASON_MALFORMED },
		{ { .type = ARMPMU_X_RAW_ISB, .value = 1 }, ARMPMU_X_REASON_MALFORMED },
		{ { .type = ARMPMU_X_RAW_SPIN, .target = 3 }, ARMPMU_X_REASON_MALFORMED },
		{ { .type = ARMPMU_X_RAW_READ, .target = ARMPMU_X_MIDR_EL1, .flags = 8 },
		  ARMPMU_X_REASON_MALFORMED },
		{ { .type = ARMPMU_X_RAW_SPIN, .value = UINT64_MAX }, ARMPMU_X_REASON_RAW_LIMIT },
		{ { .type = ARMPMU_X_RAW_WRITE, .target = ARMPMU_X_MIDR_EL1 },
		  ARMPMU_X_REASON_RAW_READ_ONLY },
		{ { .type = ARMPMU_X_RAW_READ, .target = ARMPMU_X_PMSWINC_EL0 },
		  ARMPMU_X_REASON_RAW_WRITE_ONLY },
		/* SCTLR_EL1, and one of the implementation's own. */
		{ { .type = ARMPMU_X_RAW_READ, .target = ARMPMU_X_ENCODING(3, 0, 1, 0, 0) },
		  ARMPMU_X_REASON_RAW_UNLISTED },
		{ { .type = ARMPMU_X_RAW_READ, .target = ARMPMU_X_ENCODING(3, 0, 15, 1, 4) },
		  ARMPMU_X_REASON_RAW_IMPDEF },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		pmux_batch_spin(&self->batch, ARMPMU_X_RAW_LOOP_PLAIN, 2);
		pmux_batch_add(&self->batch, cases[i].op);
		EXPECT_EQ(cases[i].reason, run(self, 0))
			TH_LOG("case %zu", i);
		EXPECT_EQ(1, self->session.refusal.index);
	}
	for (int i = 0; i <= ARMPMU_X_RAW_MAX_OPS; i++)
		pmux_batch_step(&self->batch, ARMPMU_X_RAW_ISB);
	EXPECT_EQ(ARMPMU_X_REASON_RAW_LIMIT, run(self, 0));
	EXPECT_EQ(ARMPMU_X_REASON_MALFORMED, run(self, ARMPMU_X_RAW_HOLD | ARMPMU_X_RAW_KEEP));
	self->cpu = PMUX_MAX_CPUS * 100;
	EXPECT_EQ(ARMPMU_X_REASON_BAD_CPU, run(self, 0));
}

TEST_F(raw, a_refused_batch_writes_nothing)
{
	const struct pmux_cpu_info *cpu = pmux_machine_cpu(board_machine(), (int)self->cpu);

	ASSERT_LT(cpu->nr_counters, 31);
	ASSERT_EQ(0, poke(self, &self->session, MARK, ARMPMU_X_RAW_KEEP));
	pmux_batch_write(&self->batch, ARMPMU_X_PMEVCNTR(0), 1);
	pmux_batch_read(&self->batch, ARMPMU_X_PMEVCNTR(cpu->nr_counters));
	EXPECT_EQ(ARMPMU_X_REASON_RAW_NOT_PROMISED, run(self, ARMPMU_X_RAW_KEEP));
	EXPECT_EQ(0, poke(self, &self->session, 2, ARMPMU_X_RAW_KEEP | ARMPMU_X_RAW_VET_ONLY));
	EXPECT_EQ(MARK, peek(self, ARMPMU_X_PMEVCNTR(0)));
}

TEST_F(raw, a_batch_ends_where_it_began)
{
	ASSERT_EQ(0, poke(self, &self->session, MARK, ARMPMU_X_RAW_KEEP));
	pmux_batch_write_bits(&self->batch, ARMPMU_X_PMCR_EL0, ARMPMU_X_BITS(PMCR_EL0, P), UINT64_MAX);
	pmux_batch_write(&self->batch, ARMPMU_X_PMCNTENSET_EL0, 2);
	ASSERT_EQ(0, run(self, 0));
	EXPECT_EQ(MARK, peek(self, ARMPMU_X_PMEVCNTR(0)));
	EXPECT_EQ(0, peek(self, ARMPMU_X_PMCNTENSET_EL0));
}

TEST_F(raw, held_writes_end_with_their_file)
{
	pmux_batch_write(&self->batch, ARMPMU_X_PMCNTENSET_EL0, 2);
	ASSERT_EQ(0, run_as(self, &self->other, ARMPMU_X_RAW_HOLD));
	EXPECT_EQ(ARMPMU_X_REASON_HELD_BY_RAW, poke(self, &self->session, 1, 0));
	EXPECT_EQ(0, pmux_raw_restore(&self->session, -1));
	EXPECT_EQ(2, peek(self, ARMPMU_X_PMCNTENSET_EL0));
	pmux_session_close(&self->other);
	EXPECT_EQ(0, poke(self, &self->session, 1, ARMPMU_X_RAW_KEEP));
	EXPECT_EQ(0, peek(self, ARMPMU_X_PMCNTENSET_EL0));
}

static void plan_enable(struct pmux_batch *batch, u64 pointer, u64 limit)
{
	pmux_batch_write_address(batch, ARMPMU_X_PMBPTR_EL1, pointer);
	pmux_batch_write_address(batch, ARMPMU_X_PMBLIMITR_EL1, limit | ENABLE);
}

TEST_F(raw, the_buffer_stays_in_bounds)
{
	static const struct {
		u64 pointer, limit;
	} outside[] = {
		{ -4096, LIMIT }, { 0, ARMPMU_X_RAW_BUFFER_BYTES + LIMIT }, { LIMIT, LIMIT },
		{ LIMIT - 8, LIMIT }, { 2 * LIMIT, LIMIT }, { 0, -LIMIT },
	};

	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_SPE);
	for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
		plan_enable(&self->batch, outside[i].pointer, outside[i].limit);
		EXPECT_EQ(ARMPMU_X_REASON_RAW_BUFFER_BOUNDS, run(self, 0))
			TH_LOG("case %zu", i);
	}

	/* Once it has run, nobody knows where the pointer is. */
	plan_enable(&self->batch, 0, LIMIT);
	pmux_batch_write_bits(&self->batch, ARMPMU_X_PMBLIMITR_EL1, ENABLE, 0);
	pmux_batch_write_bits(&self->batch, ARMPMU_X_PMBLIMITR_EL1, ENABLE, ENABLE);
	EXPECT_EQ(ARMPMU_X_REASON_RAW_BUFFER_BOUNDS, run(self, 0));
	plan_enable(&self->batch, 0, LIMIT | ARMPMU_X_PUT(PMBLIMITR_EL1, FM, 1));
	EXPECT_EQ(ARMPMU_X_REASON_RAW_BUFFER_MODE, run(self, 0));

	plan_enable(&self->batch, 0, LIMIT);
	ASSERT_EQ(0, run(self, ARMPMU_X_RAW_HOLD));
	pmux_batch_write(&self->batch, ARMPMU_X_PMBPTR_EL1, 0);
	EXPECT_EQ(ARMPMU_X_REASON_RAW_BUFFER_ENABLED, run(self, 0));
	pmux_batch_write(&self->batch, ARMPMU_X_PMBSR_EL1, 0);
	EXPECT_EQ(ARMPMU_X_REASON_RAW_BUFFER_ENABLED, run(self, 0));
}

TEST_F(raw, a_buffer_event_interrupts_once)
{
	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_SPE);
	for (u32 round = 1; round <= 2; round++) {
		pmux_batch_write(&self->batch, ARMPMU_X_PMBSR_EL1, 0);
		ASSERT_EQ(0, run(self, ARMPMU_X_RAW_HOLD));
		pmux_batch_write(&self->batch, ARMPMU_X_PMBSR_EL1, ARMPMU_X_BITS(PMBSR_EL1, S));
		ASSERT_EQ(0, run(self, ARMPMU_X_RAW_HOLD));
		usleep(100000);
		EXPECT_EQ(1, ARMPMU_X_GET(PMBSR_EL1, S, peek(self, ARMPMU_X_PMBSR_EL1)));
		ASSERT_EQ(0, pmux_batch_run(&self->batch, &self->session, self->cpu));
		EXPECT_EQ(round, self->batch.outcome.spe_interrupts);
	}
}

static int count_increments(struct _test_data_raw *self, u64 period)
{
	struct armpmu_x_event event = { .levels = ARMPMU_X_LEVEL_KERNEL, .period = period };
	struct pmux_cpus cpus = {};
	struct pmux_session_plan plan = {
		.cpus = &cpus, .events = &event, .nr_events = 1, .ring_bytes = period ? 1 << 16 : 0,
	};

	pmux_cpus_add(&cpus, self->cpu);
	return pmux_session_configure(&self->other, &plan) ?: pmux_session_start(&self->other);
}

static struct armpmu_x_count increment(struct _test_data_raw *self, int times)
{
	struct pmux_counts counts = {};
	struct armpmu_x_count count = {};

	while (times--) {
		pmux_batch_write(&self->batch, ARMPMU_X_PMSWINC_EL0, ALL_COUNTERS);
		run(self, 0);
	}
	if (!pmux_session_read_counts(&self->other, &counts))
		count = *pmux_counts_at(&counts, 0, 0);
	pmux_counts_free(&counts);
	return count;
}

/* A period of 5 starts the counter 5 short of its wrap. */
TEST_F(raw, a_sampled_count_crosses_the_wrap)
{
	struct armpmu_x_status status;
	struct armpmu_x_count count;

	ASSERT_EQ(0, count_increments(self, 5));
	count = increment(self, 8);
	EXPECT_EQ(8, count.count);
	EXPECT_EQ(0, count.flags);
	ASSERT_EQ(0, pmux_session_read_status(&self->other, &status));
	EXPECT_EQ(1, status.samples);
}

/* Nothing else brings software increments near the wrap, so the counter is forced there. */
TEST_F(raw, a_count_crosses_the_wrap)
{
	const u64 near = UINT32_MAX - 4;
	struct armpmu_x_count before;

	/* An idle CPU's counters may be reloaded. */
	ASSERT_TRUE(board_pin(self->cpu));
	ASSERT_EQ(0, count_increments(self, 0));
	before = increment(self, 3);
	EXPECT_EQ(3, before.count);
	EXPECT_EQ(0, before.flags);
	EXPECT_EQ(ARMPMU_X_REASON_HELD_BY_SESSION, poke(self, &self->session, near, ARMPMU_X_RAW_KEEP));
	ASSERT_EQ(0, poke(self, &self->session, near, ARMPMU_X_RAW_KEEP | ARMPMU_X_RAW_FORCE));
	before = increment(self, 0);
	EXPECT_EQ(ARMPMU_X_COUNT_DISTURBED, before.flags);
	EXPECT_EQ(near, (u32)peek(self, ARMPMU_X_PMEVCNTR(0)));
	EXPECT_EQ(before.count + 8, increment(self, 8).count);
}

TEST_HARNESS_MAIN
