/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading, writing and probing the registers of this machine. Failures are explained. */
#ifndef PMUX_REG_ACCESS_H
#define PMUX_REG_ACCESS_H

#include "device/raw.h"
#include "reg/dump.h"

struct pmux_reg_access {
	struct pmux_session session;	/* open */
	const struct pmux_cpus *cpus;
	u32 flags;			/* ARMPMU_X_RAW_FORCE, or 0 */
	bool verbose;
	json_t *json;			/* an array for the results; NULL prints them as text */
};

/* Print @what, and why the module rejected the latest batch. Returns @ret. */
int pmux_reg_access_explain(const struct pmux_reg_access *access, int ret, const char *what);

/* Every register that the CPUs have and firmware cannot trap. */
int pmux_reg_access_dump(struct pmux_reg_access *access, struct pmux_reg_dump *dump);
int pmux_reg_access_read(struct pmux_reg_access *access, const struct pmux_operand *operands,
			 size_t count);
/* The writes persist. None is made unless every CPU would accept them all. */
int pmux_reg_access_write(struct pmux_reg_access *access, const struct pmux_operand *operands,
			  size_t count);

#endif
