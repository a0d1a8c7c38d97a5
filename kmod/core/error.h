/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Error details. A failing call returns an errno, and fills in a struct
 * armpmu_x_refusal that user space can fetch, much like netlink's extended ack.
 */
#ifndef ARMPMU_X_CORE_ERROR_H
#define ARMPMU_X_CORE_ERROR_H

#include "armpmu_x.h"

void armpmu_x_refusal_clear(struct armpmu_x_refusal *err);

/* Record @reason and return its negative errno. Callers add the CPU, index and unit. */
int armpmu_x_refuse(struct armpmu_x_refusal *err, enum armpmu_x_reason reason, u64 detail);

static inline int armpmu_x_malformed(struct armpmu_x_refusal *err)
{
	return armpmu_x_refuse(err, ARMPMU_X_REASON_MALFORMED, 0);
}

#endif
