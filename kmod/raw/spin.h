/* SPDX-License-Identifier: GPL-2.0-only */
/* Loops of known content, for experiments to measure. The ABI lists their instructions. */
#ifndef ARMPMU_X_RAW_SPIN_H
#define ARMPMU_X_RAW_SPIN_H

#include <linux/types.h>

#include "armpmu_x.h"

/* Returns the loop's address. With @pause, BRBE records no branch after the loop's own. */
u64 armpmu_x_raw_spin(enum armpmu_x_raw_loop loop, u64 instructions, bool pause, u64 data[2]);

#endif
