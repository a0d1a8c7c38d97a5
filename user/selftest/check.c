// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "arm/registers.h"
#include "device/explain_error.h"
#include "selftest/check.h"
#include "util/alloc.h"

struct pmux_batch *pmux_check_batch(struct pmux_check *check)
{
	if (check->has_run)
		pmux_batch_free(&check->batch);
	check->has_run = false;
	return &check->batch;
}

bool pmux_check_call(struct pmux_check *check, const struct pmux_session *session, int ret)
{
	if (ret) {
		check->refusal = pmux_explain_error(-ret, &session->refusal);
		check->failed = true;
	}
	return !ret;
}

bool pmux_check_run(struct pmux_check *check, u32 flags)
{
	struct pmux_batch *batch = pmux_check_batch(check);
	int ret;

	if (check->refusal.code || check->skipped)
		return false;
	pmux_batch_read_safe(batch, check->units);
	if (check->units & ARMPMU_X_UNIT_BRBE) {
		pmux_batch_read(batch, ARMPMU_X_BRBCR_EL1);
		pmux_batch_read(batch, ARMPMU_X_BRBFCR_EL1);
	}
	batch->flags = flags | (check->accept_traps ? ARMPMU_X_RAW_ACCEPT_TRAPS : 0);
	check->has_run = true;
	ret = pmux_batch_run(batch, &check->session, check->cpu->cpu);
	if (ret && check->session.refusal.reason == ARMPMU_X_REASON_RAW_MAY_TRAP) {
		pmux_check_skip(check, "firmware may trap its registers: set firmware_allows, or give --all");
		return false;
	}
	if (ret && (check->session.refusal.reason == ARMPMU_X_REASON_RAW_NOT_DESCRIBED ||
		    check->session.refusal.reason == ARMPMU_X_REASON_RAW_OTHER_DRIVER)) {
		pmux_check_skip(check, "%s", pmux_explain_error(-ret, &check->session.refusal).message);
		return false;
	}
	return pmux_check_call(check, &check->session, ret);
}

void pmux_check_skip(struct pmux_check *check, const char *format, ...)
{
	va_list args;

	free(check->skipped);
	va_start(args, format);
	check->skipped = pmux_vformat(format, args);
	va_end(args);
}

/* The latest reading of each register of the batch, which ends by reading them all. */
static json_t *registers_json(const struct pmux_batch *batch)
{
	json_t *registers = json_object();
	size_t first = batch->nr_ops;

	while (first && batch->ops[first - 1].type == ARMPMU_X_RAW_READ)
		first--;
	for (const struct armpmu_x_raw_op *op = batch->ops + first; first++ < batch->nr_ops; op++)
		if (!op->reason)
			json_object_set_new(registers, pmux_register_of(op->target).name,
					    pmux_json_address(op->result));
	return registers;
}

static __printf(5, 0) void measure(struct pmux_check *check, bool ok, json_t *seen,
				   json_t *expected, const char *what, va_list args)
{
	json_array_append_new(check->measurements,
			      json_pack("{s:o s:o s:o s:b}", "what", json_vsprintf(what, args),
					"expected", expected, "seen", seen, "ok", ok));
	if (!ok && !check->failed)
		check->registers = registers_json(&check->batch);
	check->failed |= !ok;
}

void pmux_expect_bits(struct pmux_check *check, u64 seen, u64 expected, const char *what, ...)
{
	va_list args;

	va_start(args, what);
	measure(check, seen == expected, pmux_json_address(seen), pmux_json_address(expected), what,
		args);
	va_end(args);
}

static json_t *range_json(u64 least, u64 most)
{
	if (least == most)
		return json_sprintf("%" PRIu64, least);
	if (most == UINT64_MAX)
		return json_sprintf("at least %" PRIu64, least);
	return json_sprintf("%" PRIu64 " to %" PRIu64, least, most);
}

void pmux_expect_range(struct pmux_check *check, u64 seen, u64 least, u64 most, const char *what,
		       ...)
{
	va_list args;

	va_start(args, what);
	measure(check, least <= seen && seen <= most, json_sprintf("%" PRIu64, seen),
		range_json(least, most), what, args);
	va_end(args);
}
