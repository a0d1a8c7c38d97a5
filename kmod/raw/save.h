/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of a set of registers, to be put back after an experiment or a power-down. */
#ifndef ARMPMU_X_RAW_SAVE_H
#define ARMPMU_X_RAW_SAVE_H

#include <linux/bitmap.h>

#include "raw/regs.h"
#include "raw/spe_buffer.h"

struct armpmu_x_raw_set {
	DECLARE_BITMAP(rows, ARMPMU_X_NR_ROWS);
	u16 impdefs[ARMPMU_X_RAW_MAX_IMPDEF];
	unsigned int nr_impdefs;
};

struct armpmu_x_raw_state {
	struct armpmu_x_raw_set set;
	u64 values[ARMPMU_X_NR_ROWS];
	u64 impdef_values[ARMPMU_X_RAW_MAX_IMPDEF];
	u64 buffer_start;
};

/* Add what a write to @encoding changes. False if the set is full. */
bool armpmu_x_raw_set_add(struct armpmu_x_raw_set *set, const struct armpmu_x_register *reg,
			  u16 encoding);
bool armpmu_x_raw_set_has_room(const struct armpmu_x_raw_set *set,
			       const struct armpmu_x_raw_set *more);
void armpmu_x_raw_set_drop(struct armpmu_x_raw_set *set, u32 units);

/* The rest run on the CPU, with interrupts off. */

/* Add all that these units could change by running. */
void armpmu_x_raw_set_add_units(struct armpmu_x_raw_set *set, u32 units,
				const struct armpmu_x_caps *caps);

/* Save those of @set that @state does not have yet. */
void armpmu_x_raw_state_save(struct armpmu_x_raw_state *state, const struct armpmu_x_raw_set *set,
			     const struct armpmu_x_raw_buffer *buffer);
/* Put back the registers of @units, but for those of the PMU's counters in @spared. */
void armpmu_x_raw_state_load(const struct armpmu_x_raw_state *state, u32 units, u32 spared,
			     struct armpmu_x_raw_buffer *buffer);

#endif
