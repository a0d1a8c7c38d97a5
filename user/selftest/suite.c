// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "device/explain_unit.h"
#include "selftest/brbe.h"
#include "selftest/counters.h"
#include "selftest/spe.h"
#include "selftest/spe_filters.h"
#include "selftest/suite.h"
#include "selftest/uncore.h"

#define PMU	ARMPMU_X_UNIT_PMU
#define SPE	ARMPMU_X_UNIT_SPE
#define BRBE	ARMPMU_X_UNIT_BRBE
#define DSU	ARMPMU_X_UNIT_DSU
#define DMC	ARMPMU_X_UNIT_DMC

static const struct pmux_selftest tests[] = {
	{ "pmu.width", pmux_test_pmu_width, PMU, false },
	{ "pmu.increment", pmux_test_pmu_increment, PMU, false },
	{ "pmu.overflow", pmux_test_pmu_overflow, PMU, false },
	{ "pmu.interrupt", pmux_test_pmu_interrupt, PMU, false },
	{ "pmu.levels", pmux_test_pmu_levels, PMU, false },
	{ "pmu.events", pmux_test_pmu_events, PMU, false },
	{ "spe.interval", pmux_test_spe_interval, SPE, false },
	{ "spe.addresses", pmux_test_spe_addresses, SPE, false },
	{ "spe.timestamps", pmux_test_spe_timestamps, SPE, false },
	{ "spe.level_filter", pmux_test_spe_level_filter, SPE, false },
	{ "spe.type_filter", pmux_test_spe_type_filter, SPE, false },
	{ "spe.type_masks", pmux_test_spe_type_masks, SPE, false },
	{ "spe.event_filter", pmux_test_spe_event_filter, SPE, false },
	{ "spe.latency_filter", pmux_test_spe_latency_filter, SPE, false },
	{ "spe.inverse_filter", pmux_test_spe_inverse_filter, SPE, true },
	{ "spe.source_filter", pmux_test_spe_source_filter, SPE, true },
	{ "spe.buffer_full", pmux_test_spe_buffer_full, SPE, false },
	{ "spe.interrupt", pmux_test_spe_interrupt, SPE, false },
	{ "spe.discard", pmux_test_spe_discard, SPE, false },
	{ "brbe.order", pmux_test_brbe_order, BRBE, true },
	{ "brbe.filters", pmux_test_brbe_filters, BRBE, true },
	{ "brbe.freeze", pmux_test_brbe_freeze, BRBE | PMU, true },
	{ "dsu.width", pmux_test_uncore_width, DSU, true },
	{ "dsu.overflow", pmux_test_uncore_overflow, DSU, true },
	{ "dsu.interrupt", pmux_test_uncore_interrupt, DSU, true },
	{ "dsu.traffic", pmux_test_uncore_traffic, DSU, true },
	{ "dmc.width", pmux_test_uncore_width, DMC, false },
	{ "dmc.overflow", pmux_test_uncore_overflow, DMC, false },
	{ "dmc.interrupt", pmux_test_uncore_interrupt, DMC, false },
	{ "dmc.traffic", pmux_test_uncore_traffic, DMC, false },
};

const struct pmux_selftest *pmux_selftest_at(size_t index)
{
	return index < ARRAY_SIZE(tests) ? &tests[index] : NULL;
}

u64 pmux_selftest_machine_wide(void)
{
	u64 bits = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		if (tests[i].units == DMC)
			bits |= BIT_ULL(i);
	return bits;
}

/*
 * A unit that is in use makes its tests fail, for they were not run. SPE's tests sample only
 * the kernel, so KPTI is not in their way. Whether a trap may be risked is
 * decided for each batch.
 */
static void skip_if_missing(struct pmux_check *check, u32 unit)
{
	u32 reason = pmux_cpu_unavailable_reason(check->cpu, unit);

	if (!reason || reason == ARMPMU_X_REASON_HELD_BY_DRIVER ||
	    reason == ARMPMU_X_REASON_HELD_BY_RAW || reason == ARMPMU_X_REASON_KPTI ||
	    reason == ARMPMU_X_REASON_MAY_TRAP ||
	    (reason == ARMPMU_X_REASON_NO_INTERRUPT && unit == SPE))
		return;
	pmux_check_skip(check, "%s", pmux_explain_unit(unit, reason, (int)check->cpu->cpu).message);
}

static void pin(struct pmux_check *check)
{
	int ret = pmux_stay_on_cpu(check->cpu->cpu);

	if (ret)
		pmux_check_skip(check, "pmux may not run on this CPU: %s", strerror(-ret));
}

static void run_check(struct pmux_check *check, const struct pmux_selftest *test)
{
	int ret;

	for (u32 unit = PMU; unit <= BRBE; unit <<= 1)
		if (test->units & unit)
			skip_if_missing(check, unit);
	if (!check->skipped)
		pin(check);
	if (check->skipped)
		return;
	ret = pmux_session_open(&check->session);
	if (ret) {
		check->refusal = pmux_explain_device(-ret);
		check->failed = true;
		return;
	}
	test->run(check);
}

json_t *pmux_selftest_run(const struct pmux_selftest *test, const struct pmux_machine *machine,
			  const struct pmux_cpu_info *cpu, bool accept_traps)
{
	struct pmux_check check = {
		.machine = machine, .cpu = cpu, .units = test->units, .session.quiet = true,
		.accept_traps = accept_traps, .measurements = json_array(),
	};
	json_t *result;

	run_check(&check, test);
	result = json_pack("{s:i s:s s:s s:o* s:o* s:o s:o*}", "cpu", cpu->cpu, "name", test->name,
			   "status", check.failed ? "fail" : check.skipped ? "skip" : "pass",
			   "reason", pmux_json_text(check.refusal.code ? check.refusal.message :
									 check.skipped),
			   "cure", pmux_json_text(*check.refusal.hint ? check.refusal.hint : NULL),
			   "measurements", check.measurements, "registers", check.registers);
	pmux_session_close(&check.session);
	pmux_batch_free(&check.batch);
	free(check.skipped);
	return result;
}

void pmux_selftest_print_plan(size_t count, FILE *out)
{
	fprintf(out, "TAP version 13\n1..%zu\n", count);
}

static void print_details(json_t *result, bool verbose, FILE *out)
{
	const json_t *measurements = json_object_get(result, "measurements");
	const char *name;
	json_t *value;

	for (size_t i = 0; i < json_array_size(measurements); i++) {
		const json_t *each = json_array_get(measurements, i);
		bool ok = json_is_true(json_object_get(each, "ok"));

		if (verbose || !ok)
			fprintf(out, "# %s%s: expected %s, saw %s\n", ok ? "" : "WRONG: ",
				pmux_json_get(each, "what"), pmux_json_get(each, "expected"),
				pmux_json_get(each, "seen"));
	}
	json_object_foreach(json_object_get(result, "registers"), name, value)
		fprintf(out, "#   %-17s %s\n", name, json_string_value(value));
}

void pmux_selftest_print(json_t *result, size_t number, bool verbose, FILE *out)
{
	const char *status = pmux_json_get(result, "status");
	const char *reason = pmux_json_get(result, "reason");
	bool failed = !strcmp(status, "fail"), skipped = !strcmp(status, "skip");

	fprintf(out, "%sok %zu cpu%lld %s%s%s\n", failed ? "not " : "", number,
		json_integer_value(json_object_get(result, "cpu")), pmux_json_get(result, "name"),
		skipped ? " # SKIP " : "", skipped ? reason : "");
	if (failed && reason)
		fprintf(out, "# could not run: %s\n", reason);
	if (pmux_json_get(result, "cure"))
		fprintf(out, "# %s\n", pmux_json_get(result, "cure"));
	print_details(result, verbose, out);
}
