/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers of a DMC-620 memory controller's PMU, which are mapped in memory. */
#ifndef ARMPMU_X_UNCORE_DMC620_H
#define ARMPMU_X_UNCORE_DMC620_H

#include "uncore/unit.h"

extern const struct armpmu_x_uncore_ops armpmu_x_dmc620_ops;

/* The address of a listed register, or NULL if firmware describes no such controller. */
void __iomem *armpmu_x_dmc620_register(u16 encoding);

#endif
