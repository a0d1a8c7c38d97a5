/* SPDX-License-Identifier: GPL-2.0-only */
/* Saying no, with a reason. */
#ifndef ARMPMU_X_CORE_ERROR_H
#define ARMPMU_X_CORE_ERROR_H

#include "armpmu_x.h"

void armpmu_x_refusal_clear(struct armpmu_x_refusal *err);

/* Returns the reason's negative errno. Callers fill in the CPU, index and unit as they unwind. */
int armpmu_x_refuse(struct armpmu_x_refusal *err, enum armpmu_x_reason reason, u64 detail);

static inline int armpmu_x_malformed(struct armpmu_x_refusal *err)
{
	return armpmu_x_refuse(err, ARMPMU_X_REASON_MALFORMED, 0);
}

#endif
