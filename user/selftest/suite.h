/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of self-tests, for "pmux selftest" and the board's kselftest alike. */
#ifndef PMUX_SELFTEST_SUITE_H
#define PMUX_SELFTEST_SUITE_H

#include "selftest/check.h"

struct pmux_selftest {
	const char *name;		/* "UNIT.WHAT" */
	void (*run)(struct pmux_check *check);
	u32 units;			/* ARMPMU_X_UNIT_* that it needs */
	bool may_trap;			/* it touches registers that firmware may trap */
};

/* NULL past the last. */
const struct pmux_selftest *pmux_selftest_at(size_t index);
/* A bit, by its index, for each test that belongs to no CPU, and so need run on only one. */
u64 pmux_selftest_machine_wide(void);

/*
 * Run a test on one CPU, where this thread then stays. The result is {"cpu", "name",
 * "status": "pass", "fail" or "skip", "reason", "cure", "measurements", "registers"}.
 * One that may trap is skipped, unless the module allows its registers or @accept_traps.
 */
json_t *pmux_selftest_run(const struct pmux_selftest *test, const struct pmux_machine *machine,
			  const struct pmux_cpu_info *cpu, bool accept_traps);

void pmux_selftest_print_plan(size_t count, FILE *out);
/* A result as line @number of TAP. With @verbose, the measurements that passed too. */
void pmux_selftest_print(json_t *result, size_t number, bool verbose, FILE *out);

#endif
