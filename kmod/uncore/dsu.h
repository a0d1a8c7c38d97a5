/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers of a DynamIQ Shared Unit's PMU, which all the cores of its cluster share. */
#ifndef ARMPMU_X_UNCORE_DSU_H
#define ARMPMU_X_UNCORE_DSU_H

#include "uncore/unit.h"

extern const struct armpmu_x_uncore_ops armpmu_x_dsu_ops;

/* For a register that this CPU may access: is it a DSU's selected counter's, and is there none? */
bool armpmu_x_dsu_lacks_selected(u16 encoding);

#endif
