// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "events/spe_config.h"
#include "events/spe_terms.h"
#include "selftest/sampling.h"
#include "util/alloc.h"

#define LOOP		ARMPMU_X_RAW_LOOP_MEMORY
#define LOOP_BYTES	(UINT64_C(4) * ARMPMU_X_RAW_LOOP_LENGTH(LOOP))
/* Long enough that jitter, of up to 255, changes the mean interval little. */
#define LEAST_INTERVAL	1024

static void plan_start(struct pmux_batch *batch, const struct pmux_sampling *sampling, u64 interval)
{
	u64 limit = sampling->pmblimitr ?: ARMPMU_X_RAW_BUFFER_BYTES;

	pmux_batch_write(batch, ARMPMU_X_PMSCR_EL1, 0);
	pmux_batch_write(batch, ARMPMU_X_PMBLIMITR_EL1, 0);
	pmux_batch_write(batch, ARMPMU_X_PMBSR_EL1, 0);
	pmux_batch_write_address(batch, ARMPMU_X_PMBPTR_EL1, sampling->start);
	pmux_batch_write_address(batch, ARMPMU_X_PMBLIMITR_EL1,
				 limit | ARMPMU_X_BITS(PMBLIMITR_EL1, E));
	if (sampling->filter)
		pmux_batch_write(batch, sampling->filter, sampling->filter_value);
	pmux_batch_write(batch, ARMPMU_X_PMSFCR_EL1, sampling->pmsfcr);
	/* Without jitter, the interval could fall on one instruction of the loop each time. */
	pmux_batch_write(batch, ARMPMU_X_PMSIRR_EL1, interval | ARMPMU_X_BITS(PMSIRR_EL1, RND));
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_write(batch, ARMPMU_X_PMSICR_EL1, 0);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
}

static void decode(struct pmux_sampling *sampling, const u8 *bytes)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	free(sampling->records);
	sampling->records = NULL;
	sampling->count = 0;
	pmux_spe_decoder_init(&decoder, bytes, sampling->bytes);
	while (pmux_spe_next(&decoder, &record))
		if (record.pc - sampling->loop < LOOP_BYTES)
			*pmux_array_push(sampling->records, sampling->count) = record;
	sampling->damaged = decoder.damaged;
}

bool pmux_sample_loop(struct pmux_check *check, struct pmux_sampling *sampling)
{
	u64 interval = MAX(pmux_spe_advised_period(check->cpu), LEAST_INTERVAL);
	struct pmux_batch *batch = pmux_check_batch(check);
	size_t before, spin, collect, after, status, pointer;

	plan_start(batch, sampling, interval * (sampling->slower ?: 1));
	before = pmux_batch_read(batch, ARMPMU_X_CNTVCT_EL0);
	pmux_batch_write(batch, ARMPMU_X_PMSCR_EL1, sampling->pmscr ?: ARMPMU_X_BITS(PMSCR, E1SPE));
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	spin = pmux_batch_spin(batch, LOOP, interval * PMUX_SAMPLES_AIMED *
			       (sampling->longer ?: 1));
	collect = pmux_batch_step(batch, ARMPMU_X_RAW_COLLECT);
	after = pmux_batch_read(batch, ARMPMU_X_CNTVCT_EL0);
	status = pmux_batch_read(batch, ARMPMU_X_PMBSR_EL1);
	pointer = pmux_batch_read(batch, ARMPMU_X_PMBPTR_EL1);
	if (!pmux_check_run(check, sampling->flags))
		return false;

	sampling->loop = pmux_check_result(check, spin);
	sampling->data = batch->outcome.spin_data;
	sampling->bytes = pmux_check_result(check, collect);
	sampling->ticks_before = pmux_check_result(check, before);
	sampling->ticks_after = pmux_check_result(check, after);
	sampling->pmbsr = pmux_check_result(check, status);
	sampling->pmbptr = pmux_check_result(check, pointer) - batch->outcome.buffer;
	decode(sampling, pmux_batch_collected(batch, collect));
	return true;
}
