/* SPDX-License-Identifier: GPL-2.0-only */
/* Running the steps of a batch. */
#ifndef ARMPMU_X_RAW_EXECUTE_H
#define ARMPMU_X_RAW_EXECUTE_H

#include "raw/job.h"

/* On the job's CPU, with interrupts off since armpmu_x_raw_validate_buffer(). */
int armpmu_x_raw_execute(struct armpmu_x_raw_job *job);

#endif
