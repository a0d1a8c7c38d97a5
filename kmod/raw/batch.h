/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw register access: running a batch of steps on one CPU, and undoing writes that persist. */
#ifndef ARMPMU_X_RAW_BATCH_H
#define ARMPMU_X_RAW_BATCH_H

#include "armpmu_x.h"

/*
 * The caller has checked the user's privileges. @owner is any pointer that identifies the open
 * file. Writes made with ARMPMU_X_RAW_HOLD belong to it; those with ARMPMU_X_RAW_KEEP, to nobody.
 */
int armpmu_x_raw_run(const void *owner, struct armpmu_x_raw_batch *batch,
		     struct armpmu_x_refusal *err);
int armpmu_x_raw_restore(const void *owner, struct armpmu_x_raw_restore *restore,
			 struct armpmu_x_refusal *err);

/* Undo, on every CPU, the writes that belong to @owner. */
void armpmu_x_raw_release(const void *owner);
/* At unload: undo the writes that were kept. */
void armpmu_x_raw_exit(void);

#endif
