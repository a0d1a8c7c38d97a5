// SPDX-License-Identifier: GPL-2.0-only
/* Self-tests of SPE's sampling, its records and its buffer. */
#include <stdlib.h>
#include <unistd.h>

#include "selftest/counters.h"
#include "selftest/sampling.h"
#include "selftest/spe.h"

#define LOAD_AT		0
#define STORE_AT	8
#define BRANCH_AT	16
#define STORED_TO	8
#define SMALLEST_PAGE	4096
#define SMALL_LIMIT	0x10000		/* a multiple of every page size */
#define BUFFER_FULL	1
#define SAMPLE_FEED	0x4001
#define WAIT_STEP_US	5000
#define WAIT_STEPS	40

void pmux_test_spe_interval(struct pmux_check *check)
{
	struct pmux_sampling fast = { .longer = 4 }, slow = { .longer = 4, .slower = 4 };

	if (pmux_sample_loop(check, &fast) && pmux_sample_loop(check, &slow)) {
		pmux_expect_range(check, slow.count, PMUX_SAMPLES_LEAST, PMUX_SAMPLES_MOST,
				  "records in %d intervals", PMUX_SAMPLES_AIMED);
		pmux_expect_range(check, fast.count, slow.count * 3, slow.count * 5,
				  "records at a quarter of that interval");
		pmux_expect_count(check, fast.damaged + slow.damaged, 0, "stretches that are no record");
	}
	free(fast.records);
	free(slow.records);
}

static void expect_op(struct pmux_check *check, const struct pmux_sampling *sampling,
		      enum pmux_op op, u64 offset, u64 address)
{
	const char *name = pmux_op_name(op);
	u64 pc = sampling->loop + offset, seen = address;

	pmux_expect_some(check, pmux_count_records(sampling, record->op == op), "%s records", name);
	/* A branch may be fused with the compare before it, and take its address. */
	pmux_expect_count(check,
			  pmux_count_records(sampling, record->op == op && record->pc != pc &&
						    (op != PMUX_OP_BRANCH || record->pc != pc - 4)),
			  0, "%s records at another instruction", name);
	pmux_for_each_record(record, sampling) {
		u64 own = op == PMUX_OP_BRANCH ? record->target : record->va;

		if (record->op == op && (record->events & PMUX_SPE_EV_RETIRED) &&
		    !(record->events & PMUX_SPE_EV_NOT_TAKEN) && own != address)
			seen = own;
	}
	pmux_expect_bits(check, seen, address, "the address that each %s goes to", name);
}

void pmux_test_spe_addresses(struct pmux_check *check)
{
	struct pmux_sampling sampling = {
		.pmscr = ARMPMU_X_BITS(PMSCR, E1SPE) | ARMPMU_X_BITS(PMSCR, PA), .longer = 2,
	};
	u8 level = check->machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2 ? 2 : 1;

	if (!pmux_sample_loop(check, &sampling))
		return;
	expect_op(check, &sampling, PMUX_OP_LOAD, LOAD_AT, sampling.data);
	expect_op(check, &sampling, PMUX_OP_STORE, STORE_AT, sampling.data + STORED_TO);
	expect_op(check, &sampling, PMUX_OP_BRANCH, BRANCH_AT, sampling.loop);
	pmux_expect_count(check, pmux_count_records(&sampling, record->el != level), 0,
			  "records not at EL%u", level);
	/* EL2 may withhold physical addresses from a kernel at EL1. */
	pmux_expect_count(check, pmux_count_records(&sampling, (record->has & PMUX_HAS_PA) &&
						    (record->pa ^ record->va) % SMALLEST_PAGE),
			  0, "physical addresses at another offset in the page");
	free(sampling.records);
}

void pmux_test_spe_timestamps(struct pmux_check *check)
{
	struct pmux_sampling on = {
		.pmscr = ARMPMU_X_BITS(PMSCR, E1SPE) | ARMPMU_X_BITS(PMSCR, TS),
	};
	struct pmux_sampling off = {};

	if (pmux_sample_loop(check, &on)) {
		pmux_expect_some(check, on.count, "records");
		pmux_expect_count(check, pmux_count_records(&on, record->ticks < on.ticks_before ||
							    record->ticks > on.ticks_after),
				  0, "records without a time within the run");
		pmux_expect_count(check, pmux_count_records(&on, record != on.records &&
							    record->ticks < record[-1].ticks),
				  0, "records older than the one before");
	}
	if (pmux_sample_loop(check, &off))
		pmux_expect_count(check, pmux_count_records(&off, record->has & PMUX_HAS_TICKS), 0,
				  "timestamps with PMSCR_EL1.TS clear");
	free(on.records);
	free(off.records);
}

/* Even records of 16 bytes are more than the room that this leaves. */
static bool fill_buffer(struct pmux_check *check, struct pmux_sampling *sampling, u32 flags)
{
	*sampling = (struct pmux_sampling){
		.pmblimitr = SMALL_LIMIT, .start = SMALL_LIMIT - SMALLEST_PAGE, .longer = 8,
		.flags = flags,
	};
	return pmux_sample_loop(check, sampling);
}

void pmux_test_spe_buffer_full(struct pmux_check *check)
{
	u64 largest = BIT_ULL(ARMPMU_X_GET(PMSIDR_EL1, MaxSize, check->cpu->pmsidr));
	struct pmux_sampling sampling;

	if (!fill_buffer(check, &sampling, 0))
		return;
	pmux_expect_count(check, ARMPMU_X_GET(PMBSR_EL1, S, sampling.pmbsr), 1, "PMBSR_EL1.S");
	pmux_expect_count(check, ARMPMU_X_GET(PMBSR_EL1, EC, sampling.pmbsr), 0, "PMBSR_EL1.EC");
	pmux_expect_count(check, ARMPMU_X_GET(PMBSR_EL1, MSS, sampling.pmbsr), BUFFER_FULL,
			  "PMBSR_EL1.MSS");
	pmux_expect_range(check, sampling.pmbptr, SMALL_LIMIT - largest, SMALL_LIMIT,
			  "the pointer's offset, with the limit at %d", SMALL_LIMIT);
	pmux_expect_some(check, sampling.count, "records");
	free(sampling.records);
}

void pmux_test_spe_interrupt(struct pmux_check *check)
{
	const struct armpmu_x_raw_batch *outcome = &check->batch.outcome;
	struct pmux_sampling sampling;

	if (check->cpu->spe_unavailable == ARMPMU_X_REASON_NO_INTERRUPT) {
		pmux_check_skip(check, "the firmware's tables give SPE no interrupt");
		return;
	}
	if (!fill_buffer(check, &sampling, ARMPMU_X_RAW_HOLD))
		return;
	free(sampling.records);
	for (int step = 0; step < WAIT_STEPS && !outcome->spe_interrupts; step++) {
		usleep(WAIT_STEP_US);
		if (!pmux_check_run(check, 0))
			return;
	}
	pmux_expect_count(check, outcome->spe_interrupts, 1, "interrupts for a full buffer");
}

void pmux_test_spe_discard(struct pmux_check *check)
{
	const struct pmux_cpu_info *cpu = check->cpu;
	struct pmux_sampling sampling = {
		.pmblimitr = SMALL_LIMIT | ARMPMU_X_PUT(PMBLIMITR_EL1, FM, ARMPMU_X_FM_DISCARD),
		.flags = ARMPMU_X_RAW_HOLD,
	};
	bool can_count = !cpu->pmu_unavailable && cpu->nr_counters &&
			 (cpu->pmceid[0] & BIT_ULL(32 + SAMPLE_FEED % 32));
	size_t feed;

	if (ARMPMU_X_GET(ID_AA64DFR0_EL1, PMSVer, cpu->dfr0) < ARMPMU_X_PMSVER_DISCARD) {
		pmux_check_skip(check, "this core's SPE has no discard mode");
		return;
	}
	if (can_count) {
		pmux_plan_quiet_pmu(pmux_check_batch(check), 0);
		pmux_plan_counter(&check->batch, 0, PMUX_ALL_LEVELS | SAMPLE_FEED, 0);
	}
	if (!pmux_sample_loop(check, &sampling))
		return;
	free(sampling.records);
	pmux_expect_count(check, sampling.pmbptr, 0, "bytes written");
	pmux_expect_count(check, ARMPMU_X_GET(PMBSR_EL1, S, sampling.pmbsr), 0, "PMBSR_EL1.S");
	if (!can_count)
		return;
	/* Sampling has gone on since the spin, so there is no upper bound. */
	feed = pmux_plan_counter_stop(pmux_check_batch(check), 0);
	if (pmux_check_run(check, 0))
		pmux_expect_range(check, pmux_check_result(check, feed), PMUX_SAMPLES_LEAST,
				  UINT64_MAX, "SAMPLE_FEED");
}
