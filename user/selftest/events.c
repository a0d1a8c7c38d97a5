// SPDX-License-Identifier: GPL-2.0-only
/* Events against loops of known content. */
#include "events/names.h"
#include "selftest/counters.h"

#define ITERATIONS		40000

/* In percent. The module's own steps around the loop are counted too. */
#define RETIRED		{ 100, 110 }
#define SPECULATED	{ 90, 150 }
/* Stores to one address may merge, and an access may be replayed. */
#define ACCESSED	{ 45, 200 }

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
	pmux_batch_spin(batch, known->loop, (u64)ITERATIONS * ARMPMU_X_RAW_LOOP_LENGTH(known->loop));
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
