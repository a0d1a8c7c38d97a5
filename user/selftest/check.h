/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One self-test on one CPU. It adds steps to the batch, runs it, and compares
 * what it finds with known answers. Once it has failed to run, or been skipped,
 * pmux_check_run() returns false and the test should return.
 */
#ifndef PMUX_SELFTEST_CHECK_H
#define PMUX_SELFTEST_CHECK_H

#include "device/explain.h"
#include "device/machine.h"
#include "device/raw.h"
#include "output/json.h"

struct pmux_check {
	const struct pmux_machine *machine;
	const struct pmux_cpu_info *cpu;
	u32 units;			/* whose registers are shown after a failure */
	bool accept_traps;		/* even where the module would refuse */
	struct pmux_session session;	/* closing it undoes what was held */
	struct pmux_batch batch;
	bool has_run;			/* the next step starts a new batch */

	json_t *measurements;		/* [{"what", "expected", "seen", "ok"}] */
	json_t *registers;		/* as the batch of the first wrong value left them */
	bool failed;
	char *skipped;			/* why */
	struct pmux_explanation refusal;
};

/* The batch to add steps to: a new one, if the last has run. */
struct pmux_batch *pmux_check_batch(struct pmux_check *check);
/* @flags: ARMPMU_X_RAW_HOLD, or 0 */
bool pmux_check_run(struct pmux_check *check, u32 flags);
/* A call on @session gave @ret: if it is an error, the test has failed for that. */
bool pmux_check_call(struct pmux_check *check, const struct pmux_session *session, int ret);
__printf(2, 3) void pmux_check_skip(struct pmux_check *check, const char *format, ...);

/* Each records a measurement that @what names. */
__printf(4, 5) void pmux_expect_bits(struct pmux_check *check, u64 seen, u64 expected,
				     const char *what, ...);
__printf(5, 6) void pmux_expect_range(struct pmux_check *check, u64 seen, u64 least, u64 most,
				      const char *what, ...);

#define pmux_expect_count(check, seen, count, ...) \
	pmux_expect_range(check, seen, count, count, __VA_ARGS__)
#define pmux_expect_some(check, seen, ...) \
	pmux_expect_range(check, seen, 1, UINT64_MAX, __VA_ARGS__)

static inline u64 pmux_check_result(const struct pmux_check *check, size_t op)
{
	return pmux_batch_result(&check->batch, op);
}

#endif
