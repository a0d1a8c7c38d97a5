/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving the values of a set of registers, to restore them after a batch or a power-down. */
#ifndef ARMPMU_X_RAW_SAVE_H
#define ARMPMU_X_RAW_SAVE_H

#include <linux/bitmap.h>

#include "raw/regs.h"
#include "raw/spe_buffer.h"

/* A set of registers: rows of the table, and implementation-defined encodings. */
struct armpmu_x_raw_set {
	DECLARE_BITMAP(rows, ARMPMU_X_NR_ROWS);
	u16 impdefs[ARMPMU_X_RAW_MAX_IMPDEF];
	unsigned int nr_impdefs;
};

/* The saved values of the registers in @set. */
struct armpmu_x_raw_state {
	struct armpmu_x_raw_set set;
	u64 values[ARMPMU_X_NR_ROWS];
	u64 impdef_values[ARMPMU_X_RAW_MAX_IMPDEF];
	u64 buffer_start;
};

/* Add the register that a write to @encoding changes. Returns false if the set is full. */
bool armpmu_x_raw_set_add(struct armpmu_x_raw_set *set, const struct armpmu_x_register *reg,
			  u16 encoding);
bool armpmu_x_raw_set_has_room(const struct armpmu_x_raw_set *set,
			       const struct armpmu_x_raw_set *more);
void armpmu_x_raw_set_drop(struct armpmu_x_raw_set *set, u32 units);

/* The rest run on the CPU, with interrupts off. */

/* Add every register of @units that could change while they run. */
void armpmu_x_raw_set_add_units(struct armpmu_x_raw_set *set, u32 units,
				const struct armpmu_x_caps *caps);

/* Save the registers of @set that are not yet in @state. */
void armpmu_x_raw_state_save(struct armpmu_x_raw_state *state, const struct armpmu_x_raw_set *set,
			     const struct armpmu_x_raw_buffer *buffer);
/* Restore the registers of @units, except for the PMU counters in the mask @spared. */
void armpmu_x_raw_state_load(const struct armpmu_x_raw_state *state, u32 units, u32 spared,
			     struct armpmu_x_raw_buffer *buffer);

#endif
