/* SPDX-License-Identifier: GPL-2.0-only */
/* A batch of raw register operations. Start from a zeroed struct, add steps, run, read results. */
#ifndef PMUX_DEVICE_RAW_H
#define PMUX_DEVICE_RAW_H

#include "armpmu_x_reg.h"
#include "device/session.h"

struct pmux_batch {
	u32 flags;				/* ARMPMU_X_RAW_*, the caller's to set */
	struct armpmu_x_raw_op *ops;
	size_t nr_ops;
	u8 *data;				/* what was collected */
	struct armpmu_x_raw_batch outcome;	/* of the latest run */
};

/* Each returns the index of the operation that it added. */
size_t pmux_batch_add(struct pmux_batch *batch, struct armpmu_x_raw_op op);
size_t pmux_batch_step(struct pmux_batch *batch, enum armpmu_x_raw_type type);
size_t pmux_batch_read(struct pmux_batch *batch, u16 encoding);
size_t pmux_batch_write(struct pmux_batch *batch, u16 encoding, u64 value);
size_t pmux_batch_write_bits(struct pmux_batch *batch, u16 encoding, u64 mask, u64 value);
/* Write, unless the CPU lacks the register. */
size_t pmux_batch_try_write(struct pmux_batch *batch, u16 encoding, u64 value);
/* Write the scratch buffer's address plus @offset. */
size_t pmux_batch_write_address(struct pmux_batch *batch, u16 encoding, u64 offset);
size_t pmux_batch_spin(struct pmux_batch *batch, enum armpmu_x_raw_loop loop, u64 instructions);
/*
 * Read each register of @units that the CPU has and firmware cannot trap; 0 means all. The memory
 * controllers belong to no CPU, and are left out.
 */
void pmux_batch_read_safe(struct pmux_batch *batch, u32 units);

/* Silent; after a failure, @session has the refusal. A batch may run many times. */
int pmux_batch_run(struct pmux_batch *batch, struct pmux_session *session, unsigned int cpu);
void pmux_batch_free(struct pmux_batch *batch);

static inline u64 pmux_batch_result(const struct pmux_batch *batch, size_t index)
{
	return batch->ops[index].result;
}

/* The bytes that the COLLECT at @index gave; its result is their number. */
const u8 *pmux_batch_collected(const struct pmux_batch *batch, size_t index);

/* Silent. Would a batch on @cpu be allowed at all? */
int pmux_raw_check_rights(struct pmux_session *session, unsigned int cpu);
/* Silent. @cpu may be -1, for all. Returns how many CPUs had writes to undo, or -errno. */
int pmux_raw_restore(struct pmux_session *session, int cpu);

#endif
