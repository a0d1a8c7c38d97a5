// SPDX-License-Identifier: GPL-2.0-only
/* A register script: it is a batch within the module's limits, or an error with a line. */
#include <assert.h>

#include "reg/script.h"

static void check_batch(const struct pmux_reg_script *script)
{
	const struct pmux_batch *batch = &script->batch;
	u64 spun = 0;

	assert(batch->nr_ops && batch->nr_ops <= ARMPMU_X_RAW_MAX_OPS);
	for (size_t i = 0; i < script->nr_steps; i++)
		assert(script->steps[i].op < batch->nr_ops && script->steps[i].line);
	for (const struct armpmu_x_raw_op *op = batch->ops; op < batch->ops + batch->nr_ops; op++) {
		if (op->type == ARMPMU_X_RAW_SPIN)
			spun += op->value;
		else
			assert(!(op->value & ~op->mask));
	}
	assert(spun <= ARMPMU_X_RAW_MAX_SPIN);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct pmux_reg_script script = {};

	if (pmux_reg_script_parse(&script, (const char *)data, size))
		assert(script.line && *script.error);
	else
		check_batch(&script);
	pmux_reg_script_free(&script);
	return 0;
}
