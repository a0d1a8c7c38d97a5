// SPDX-License-Identifier: GPL-2.0-only
/* Self-tests of the PMU: each counter, events in loops of known content, and interrupts. */
#include <unistd.h>

#include "events/names.h"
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
		pmux_batch_write(batch, ARMPMU_X_PMCCFILTR_EL0,
				 type & ~ARMPMU_X_BITS(TYPE, evtCount));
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
		pmux_expect_bits(check, (u32)pmux_check_result(check, flags),
				 BIT_ULL(CYCLE_COUNTER),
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

#define ITERATIONS		40000

/* In percent. The module's own steps around the loop are counted too. */
#define RETIRED		{ 100, 110 }
#define SPECULATED	{ 90, 150 }
/* Stores to one address may merge, and an access may be replayed. */
#define ACCESSED	{ 45, 200 }

/* How often each event occurs in an iteration of one of the module's loops. */
static const struct known_count {
	const char *event;
	enum armpmu_x_raw_loop loop;
	unsigned int per_iteration;
	struct {
		unsigned int least, most;
	} percent;
} known_counts[] = {
	{ "inst_retired", ARMPMU_X_RAW_LOOP_MEMORY, 5, RETIRED },
	{ "inst_spec", ARMPMU_X_RAW_LOOP_MEMORY, 5, { 75, 150 } },	/* a compare may fuse */
	{ "ld_retired", ARMPMU_X_RAW_LOOP_MEMORY, 1, RETIRED },
	{ "st_retired", ARMPMU_X_RAW_LOOP_MEMORY, 1, RETIRED },
	{ "ld_spec", ARMPMU_X_RAW_LOOP_MEMORY, 1, SPECULATED },
	{ "st_spec", ARMPMU_X_RAW_LOOP_MEMORY, 1, SPECULATED },
	{ "mem_access", ARMPMU_X_RAW_LOOP_MEMORY, 2, ACCESSED },
	{ "l1d_cache", ARMPMU_X_RAW_LOOP_MEMORY, 2, ACCESSED },
	{ "l1d_cache_refill", ARMPMU_X_RAW_LOOP_MEMORY, 1, { 0, 10 } },
	{ "br_retired", ARMPMU_X_RAW_LOOP_BRANCHES, 7, RETIRED },
	{ "br_return_retired", ARMPMU_X_RAW_LOOP_BRANCHES, 2, RETIRED },
	{ "br_mis_pred_retired", ARMPMU_X_RAW_LOOP_PLAIN, 1, { 0, 10 } },
};

static void check_count(struct pmux_check *check, const struct known_count *known, u32 code)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	u64 expected = (u64)ITERATIONS * known->per_iteration;
	size_t count;

	pmux_plan_quiet_pmu(batch, 0);
	pmux_plan_counter(batch, 0, PMUX_ALL_LEVELS | code, 0);
	pmux_batch_spin(batch, known->loop, (u64)ITERATIONS *
			ARMPMU_X_RAW_LOOP_LENGTH(known->loop));
	count = pmux_plan_counter_stop(batch, 0);
	if (pmux_check_run(check, 0))
		pmux_expect_range(check, pmux_check_result(check, count),
				  expected * known->percent.least / 100,
				  expected * known->percent.most / 100,
				  "%s in %d turns of a loop", known->event, ITERATIONS);
}

void pmux_test_pmu_events(struct pmux_check *check)
{
	struct pmux_core *core = pmux_core_for_midr(check->cpu->midr);

	for (size_t i = 0; i < ARRAY_SIZE(known_counts) && check->cpu->nr_counters; i++) {
		struct pmux_event event = { .user = true, .kernel = true };

		if (!pmux_event_resolve(known_counts[i].event, core, &event) &&
		    pmux_event_support(&event, core, check->cpu->pmceid) == PMUX_SUPPORTED)
			check_count(check, &known_counts[i], event.code);
	}
	pmux_core_free(core);
	if (!check->failed && !json_array_size(check->measurements))
		pmux_check_skip(check, "this core has none of the events");
}

#define PERIOD		4
#define CYCLES_PERIOD	100000
#define RING_BYTES	(1 << 16)
#define WAIT_STEP_US	5000
#define WAIT_STEPS	40

static bool start_sampling(struct pmux_check *check, struct pmux_session *session, u16 number,
			   u64 period, size_t count)
{
	struct armpmu_x_event events[32];
	struct pmux_cpus cpus = {};
	struct pmux_session_plan plan = {
		.cpus = &cpus, .events = events, .nr_events = count, .ring_bytes = RING_BYTES,
	};

	pmux_cpus_add(&cpus, check->cpu->cpu);
	for (size_t i = 0; i < count; i++)
		events[i] = (struct armpmu_x_event){
			.number = number, .levels = ARMPMU_X_LEVEL_KERNEL, .period = period,
		};
	return pmux_check_call(check, session, pmux_session_open(session) ?:
			       pmux_session_configure(session, &plan) ?:
			       pmux_session_start(session));
}

/* The overflows served so far, once they are more than @before or the wait is over. */
static u64 await_overflows(struct pmux_check *check, struct pmux_session *session, u64 before)
{
	struct armpmu_x_status status = {};

	for (int step = 0; step < WAIT_STEPS; step++) {
		if (!pmux_check_call(check, session, pmux_session_read_status(session, &status)) ||
		    status.samples + status.lost_samples > before)
			break;
		usleep(WAIT_STEP_US);
	}
	return status.samples + status.lost_samples;
}

/* With every counter on software increments, each can be made to overflow alone. */
static void check_general_counters(struct pmux_check *check, struct pmux_session *session)
{
	u64 before = 0;

	if (!start_sampling(check, session, PMUX_EVENT_SW_INCR, PERIOD, check->cpu->nr_counters))
		return;
	for (unsigned int n = 0; n < check->cpu->nr_counters; n++) {
		struct pmux_batch *batch = pmux_check_batch(check);
		u64 now;

		for (int i = 0; i < PERIOD; i++) {
			pmux_batch_write(batch, ARMPMU_X_PMSWINC_EL0, BIT_ULL(n));
			pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		}
		if (!pmux_check_run(check, 0))
			return;
		now = await_overflows(check, session, before);
		pmux_expect_count(check, now - before, 1, "PMEVCNTR%u_EL0: interrupts for an overflow",
				  n);
		before = now;
	}
}

static void check_cycle_counter(struct pmux_check *check, struct pmux_session *session)
{
	if (!start_sampling(check, session, PMUX_EVENT_CYCLES, CYCLES_PERIOD, 1))
		return;
	pmux_batch_spin(pmux_check_batch(check), ARMPMU_X_RAW_LOOP_PLAIN, UINT64_C(16) *
			CYCLES_PERIOD);
	if (pmux_check_run(check, 0))
		pmux_expect_some(check, await_overflows(check, session, 0),
				 "PMCCNTR_EL0: interrupts for its overflows");
}

/* Does each counter's overflow reach the module? A session's samples show it, in any PMU mode. */
void pmux_test_pmu_interrupt(struct pmux_check *check)
{
	struct pmux_session session = { .quiet = true };

	if (check->cpu->nr_counters)
		check_general_counters(check, &session);
	pmux_session_close(&session);
	check_cycle_counter(check, &session);
	pmux_session_close(&session);
}
