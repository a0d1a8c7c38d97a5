/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers that raw access allows, and access to one by an encoding known only at run time. */
#ifndef ARMPMU_X_RAW_REGS_H
#define ARMPMU_X_RAW_REGS_H

#include "core/cpu.h"

/* Implementation-defined registers are claimed and restored as a unit of their own. */
#define ARMPMU_X_UNIT_IMPDEF		(1U << 5)
#define ARMPMU_X_RAW_NR_UNITS		6

/* Rows of armpmu_x_registers[]: ARMPMU_X_ROW_PMCR_EL0, and so on. */
enum {
#define REG(name, ...) ARMPMU_X_ROW_##name,
#include "armpmu_x_reg_table.h"
	ARMPMU_X_NR_ROWS
};

struct armpmu_x_register {
	u64 writable;
	u16 encoding;
	u16 id_row;		/* it exists if a field of this ID register is at least @id_min */
	u8 id_shift;		/* of that field */
	u8 id_width;
	u8 id_min;
	u8 unit;
	u8 flags;
};

extern const struct armpmu_x_register armpmu_x_registers[ARMPMU_X_NR_ROWS];

/*
 * Returns NULL, and sets @reason, if the register is not allowed. All
 * implementation-defined encodings share one entry, and all DMC-620s the first one's.
 */
const struct armpmu_x_register *armpmu_x_register_find(u16 encoding, enum armpmu_x_reason *reason);

/* False for a register of a DSU or a DMC-620 that the firmware's tables do not give @cpu. */
bool armpmu_x_register_is_described(u16 encoding, const struct armpmu_x_cpu *cpu);

/* On the CPU: why it must not access @reg, or ARMPMU_X_REASON_NONE. */
enum armpmu_x_reason armpmu_x_register_unavailable_reason(const struct armpmu_x_register *reg,
							  const struct armpmu_x_caps *caps);

/* Whether firmware can trap this access to @reg, and is not known to allow it. */
bool armpmu_x_register_may_trap(const struct armpmu_x_register *reg, bool writes);

/* On the CPU, and only for a register that has passed the calls above. */
u64 armpmu_x_register_read(u16 encoding);
void armpmu_x_register_write(u16 encoding, u64 value);

#endif
