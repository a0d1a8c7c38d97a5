/* SPDX-License-Identifier: GPL-2.0-only */
/* Why the module rejected a call. */
#ifndef PMUX_DEVICE_EXPLAIN_ERROR_H
#define PMUX_DEVICE_EXPLAIN_ERROR_H

#include "device/explain.h"

/* A call failed with errno @error, and ARMPMU_X_GET_REFUSAL gave @refusal. */
struct pmux_explanation pmux_explain_error(int error, const struct armpmu_x_refusal *refusal);

#endif
