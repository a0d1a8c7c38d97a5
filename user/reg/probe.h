/* SPDX-License-Identifier: GPL-2.0-only */
/* Which bits of a register really take a write. */
#ifndef PMUX_REG_PROBE_H
#define PMUX_REG_PROBE_H

#include "reg/access.h"

struct pmux_reg_probe {
	u64 tried;
	u64 writable;
	u64 stuck_at_one;
	size_t first_op;
};

/* Add steps that set each bit of @mask alone, and then clear it. */
void pmux_reg_probe_plan(struct pmux_reg_probe *probe, struct pmux_batch *batch,
			 const struct pmux_register *reg, u64 mask);
/* Work out @probe's writable and stuck bits, after the batch has run. */
void pmux_reg_probe_evaluate(struct pmux_reg_probe *probe, const struct pmux_batch *batch);

int pmux_reg_access_probe(struct pmux_reg_access *access, const struct pmux_operand *operands,
			  size_t count);

#endif
