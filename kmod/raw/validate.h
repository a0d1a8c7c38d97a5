/* SPDX-License-Identifier: GPL-2.0-only */
/* Validating a whole batch before its first step runs. Call these in order. */
#ifndef ARMPMU_X_RAW_VALIDATE_H
#define ARMPMU_X_RAW_VALIDATE_H

#include "raw/job.h"

/* On any CPU: check each step's fields, and look up its register. */
int armpmu_x_raw_validate_form(struct armpmu_x_raw_job *job);
/* On the job's CPU, with interrupts off: check that it has the registers. Fills in job->claim. */
int armpmu_x_raw_validate_registers(struct armpmu_x_raw_job *job);
/* Likewise, once the claim has succeeded: check that SPE can write only to the scratch buffer. */
int armpmu_x_raw_validate_buffer(struct armpmu_x_raw_job *job);

#endif
