/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's copy of a batch, with what is worked out about it on the way. */
#ifndef ARMPMU_X_RAW_JOB_H
#define ARMPMU_X_RAW_JOB_H

#include "core/error.h"
#include "raw/claim.h"

struct armpmu_x_raw_step {
	struct armpmu_x_raw_op op;
	const struct armpmu_x_register *reg;	/* that the step needs, or NULL */
	u16 encoding;				/* of that register */
	bool writes;
};

struct armpmu_x_raw_job {
	struct armpmu_x_raw_step *steps;
	u32 nr_steps;
	u8 *data;			/* the SPE bytes that COLLECT steps have copied */
	u32 data_size;
	u32 collected;

	struct armpmu_x_cpu *cpu;
	struct armpmu_x_raw_claim claim;
	struct armpmu_x_raw_set changed; /* the registers to save before the steps */
	struct armpmu_x_raw_state before; /* their values, unless the writes persist */
	u64 spin_data[2];

	struct armpmu_x_refusal *err;
	int result;				/* of the latest cross-call */
};

static inline int armpmu_x_raw_refuse_step(struct armpmu_x_raw_job *job,
					   const struct armpmu_x_raw_step *step,
					   enum armpmu_x_reason reason, u64 detail)
{
	job->err->index = step - job->steps;
	job->err->unit = step->reg ? step->reg->unit & ~ARMPMU_X_UNIT_IMPDEF : 0;
	return armpmu_x_refuse(job->err, reason, detail);
}

/* The value that a step asks to write, with the scratch buffer's address added if it says so. */
static inline u64 armpmu_x_raw_step_value(const struct armpmu_x_raw_step *step,
					  const struct armpmu_x_raw_buffer *buffer)
{
	return step->op.value + (step->op.flags & ARMPMU_X_RAW_OP_BUFFER ? (u64)buffer->base : 0);
}

#define armpmu_x_raw_for_each_step(step, job)			\
	for (struct armpmu_x_raw_step *step = (job)->steps;	\
	     step < (job)->steps + (job)->nr_steps; step++)

#endif
