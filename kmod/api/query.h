/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls that ask about the kernel, and need no session. */
#ifndef ARMPMU_X_API_QUERY_H
#define ARMPMU_X_API_QUERY_H

#include "armpmu_x.h"

int armpmu_x_get_clock(struct armpmu_x_clock *clock);
int armpmu_x_get_symbol(struct armpmu_x_symbol *symbol);

#endif
