/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a session's SPE configuration into register values. */
#ifndef ARMPMU_X_SPE_CONFIG_H
#define ARMPMU_X_SPE_CONFIG_H

#include "core/context.h"

/* Under hw_lock, with the device held. Check the configuration, and fill in context->status. */
int armpmu_x_spe_config_prepare(struct armpmu_x_context *context, struct armpmu_x_refusal *err);
/* On the CPU, with interrupts off: write the filters and the sampling interval. */
void armpmu_x_spe_config_write(const struct armpmu_x_status *status);

#endif
