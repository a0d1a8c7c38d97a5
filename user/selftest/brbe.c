// SPDX-License-Identifier: GPL-2.0-only
/* Self-tests of BRBE, on the module's loop of one branch of each kind. */
#include "selftest/brbe.h"
#include "selftest/counters.h"

#define BRBFCR(field)	ARMPMU_X_BITS(BRBFCR_EL1, field)
#define ALL_KINDS	(BRBFCR(DIRECT) | BRBFCR(INDIRECT) | BRBFCR(RTN) | BRBFCR(INDCALL) | \
			 BRBFCR(DIRCALL) | BRBFCR(CONDDIR))
#define BANK_SIZE	32
#define VALID_BOTH	3
#define ITERATIONS		100
#define FREEZE_CYCLES	20000
#define LOOP_EXIT	7
#define LOOP_END	10

/* One iteration's taken branches, newest first. @from and @to index the loop's instructions. */
static const struct branch {
	u8 from, to, type;
	u64 kind;
	const char *name;
} loop_branches[] = {
	{ 3, 4, 1, BRBFCR(INDIRECT), "indirect jumps" },
	{ 2, 3, 0, BRBFCR(DIRECT), "direct jumps" },
	{ 9, 2, 5, BRBFCR(RTN), "returns" },
	{ 1, 8, 3, BRBFCR(INDCALL), "indirect calls" },
	{ 9, 1, 5, BRBFCR(RTN), NULL },
	{ 0, 8, 2, BRBFCR(DIRCALL), "direct calls" },
	{ 6, 0, 8, BRBFCR(CONDDIR), "conditional branches" },
};

struct history {
	/* Valid records, newest first, but for the loop's exit. */
	struct branch branches[2 * BANK_SIZE];
	size_t count;
	bool paused;
};

static void plan_recording(struct pmux_batch *batch, u64 kinds, u64 brbcr)
{
	pmux_batch_write(batch, ARMPMU_X_BRBFCR_EL1, BRBFCR(PAUSED));
	/* Under VHE, freezing is controlled by EL1's register. */
	pmux_batch_try_write(batch, ARMPMU_X_BRBCR_EL12, brbcr);
	pmux_batch_write(batch, ARMPMU_X_BRBCR_EL1, brbcr | ARMPMU_X_BITS(BRBCR, E1BRE));
	pmux_batch_step(batch, ARMPMU_X_RAW_BRB_IALL);
	pmux_batch_write(batch, ARMPMU_X_BRBFCR_EL1, kinds);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
}

/* Returns the first of the reads: BRBFCR_EL1, then three for each record. */
static size_t plan_reading(struct pmux_batch *batch, unsigned int depth)
{
	size_t first = pmux_batch_read(batch, ARMPMU_X_BRBFCR_EL1);

	for (unsigned int n = 0; n < depth; n++) {
		if (n % BANK_SIZE == 0) {
			pmux_batch_write_bits(batch, ARMPMU_X_BRBFCR_EL1, BRBFCR(PAUSED) |
					      BRBFCR(BANK),
					      BRBFCR(PAUSED) |
					      ARMPMU_X_PUT(BRBFCR_EL1, BANK, n / BANK_SIZE));
			pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		}
		pmux_batch_read(batch, ARMPMU_X_BRBINF(n % BANK_SIZE));
		pmux_batch_read(batch, ARMPMU_X_BRBSRC(n % BANK_SIZE));
		pmux_batch_read(batch, ARMPMU_X_BRBTGT(n % BANK_SIZE));
	}
	return first;
}

static u8 index_of(u64 address, u64 loop)
{
	return MIN((address - loop) / 4, LOOP_END);
}

static void read_history(const struct pmux_batch *batch, size_t first, unsigned int depth, u64 loop,
			 struct history *history)
{
	const struct armpmu_x_raw_op *op = &batch->ops[first];

	*history = (struct history){ .paused = op++->result & BRBFCR(PAUSED) };
	for (unsigned int n = 0; n < depth; n++, op += 3) {
		op += n % BANK_SIZE ? 0 : 2;
		if (ARMPMU_X_GET(BRBINF, VALID, op->result) != VALID_BOTH ||
		    index_of(op[1].result, loop) == LOOP_EXIT)
			continue;
		history->branches[history->count++] = (struct branch){
			.from = index_of(op[1].result, loop), .to = index_of(op[2].result, loop),
			.type = ARMPMU_X_GET(BRBINF, TYPE, op->result),
		};
	}
}

static unsigned int read_depth(struct pmux_check *check)
{
	size_t id = pmux_batch_read(pmux_check_batch(check), ARMPMU_X_BRBIDR0_EL1);

	if (!pmux_check_run(check, 0))
		return 0;
	return MIN(ARMPMU_X_GET(BRBIDR0_EL1, NUMREC, pmux_check_result(check, id)), 2 * BANK_SIZE);
}

static bool spin_and_read(struct pmux_check *check, unsigned int depth, u64 iterations, u16 flags,
			  struct history *history)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	size_t spin = pmux_batch_spin(batch, ARMPMU_X_RAW_LOOP_BRANCHES,
				      iterations *
				      ARMPMU_X_RAW_LOOP_LENGTH(ARMPMU_X_RAW_LOOP_BRANCHES));
	size_t first;

	batch->ops[spin].flags = flags;
	first = plan_reading(batch, depth);
	if (!pmux_check_run(check, 0))
		return false;
	read_history(batch, first, depth, pmux_check_result(check, spin), history);
	return true;
}

/* The records must be the loop's branches of these @kinds, newest first, with none left out. */
static void check_history(struct pmux_check *check, unsigned int depth, u64 kinds, const char *name)
{
	struct history history;
	size_t right = 0;

	plan_recording(pmux_check_batch(check), kinds, 0);
	if (!spin_and_read(check, depth, ITERATIONS, ARMPMU_X_RAW_OP_PAUSE, &history))
		return;
	for (size_t i = 0; right < history.count; i++) {
		const struct branch *wanted = &loop_branches[i % ARRAY_SIZE(loop_branches)];
		const struct branch *seen = &history.branches[right];

		if (!(wanted->kind & kinds))
			continue;
		if (seen->from != wanted->from || seen->to != wanted->to ||
		    seen->type != wanted->type)
			break;
		right++;
	}
	pmux_expect_range(check, history.count, depth - 1, depth, "%s: valid records", name);
	pmux_expect_count(check, right, history.count,
			  "%s: records in order, with the right source, target and type", name);
}

void pmux_test_brbe_order(struct pmux_check *check)
{
	check_history(check, read_depth(check), ALL_KINDS, "all branches");
}

void pmux_test_brbe_filters(struct pmux_check *check)
{
	unsigned int depth = read_depth(check);

	for (size_t i = 0; i < ARRAY_SIZE(loop_branches); i++)
		if (loop_branches[i].name)
			check_history(check, depth, loop_branches[i].kind, loop_branches[i].name);
}

/* Overflow a counter in the middle of the loop. Without a freeze, later branches replace it. */
static void check_freeze(struct pmux_check *check, unsigned int depth, bool freeze)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	struct history history;
	u64 in_loop = 0;

	pmux_plan_quiet_pmu(batch, 0);
	plan_recording(batch, ALL_KINDS, ARMPMU_X_PUT(BRBCR, FZP, freeze));
	pmux_plan_counter(batch, 0, PMUX_ALL_LEVELS | PMUX_EVENT_CYCLES,
			  UINT32_MAX - FREEZE_CYCLES);
	if (!spin_and_read(check, depth, UINT64_C(2) * FREEZE_CYCLES, 0, &history))
		return;
	pmux_expect_count(check, history.paused, freeze,
			  "BRBFCR_EL1.PAUSED after an overflow, with BRBCR_EL1.FZP %d", freeze);
	for (size_t i = 0; i < history.count; i++)
		in_loop += history.branches[i].from < LOOP_END;
	if (freeze)
		pmux_expect_count(check, in_loop, depth, "records from within the loop");
}

void pmux_test_brbe_freeze(struct pmux_check *check)
{
	unsigned int depth = read_depth(check);

	check_freeze(check, depth, true);
	check_freeze(check, depth, false);
}
