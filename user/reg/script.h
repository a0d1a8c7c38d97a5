/* SPDX-License-Identifier: GPL-2.0-only */
/* Register scripts: text in, one batch out. Documentation/registers.md gives the language. */
#ifndef PMUX_REG_SCRIPT_H
#define PMUX_REG_SCRIPT_H

#include "device/raw.h"
#include "reg/operand.h"
#include "reg/unroll.h"

#define PMUX_SCRIPT_MAX_BYTES	(1 << 20)

enum pmux_step_kind {
	PMUX_STEP_SILENT,		/* a write, a barrier or a spin */
	PMUX_STEP_READ,
	PMUX_STEP_EXPECT,
	PMUX_STEP_EXPECT_RECORDS,	/* about the dump whose operation is @op */
	PMUX_STEP_DUMP,
	PMUX_STEP_DUMP_PACKETS,
};

struct pmux_relation {
	const char *text;
	bool less, equal, greater;
};

struct pmux_step {
	enum pmux_step_kind kind;
	unsigned int line;
	char *turn;			/* of the loops round it, such as "n=2"; or NULL */
	size_t op;			/* in the batch */
	struct pmux_operand operand;
	const struct pmux_relation *relation;
	u32 record_ops;			/* a bit for each enum pmux_op that is counted */
};

/* Start from a zeroed struct. */
struct pmux_reg_script {
	u64 midr;			/* the caller's to set: whose events have names, or 0 */
	struct pmux_step *steps;
	size_t nr_steps;
	struct pmux_batch batch;
	unsigned int line;		/* where parsing ended */
	char *error;			/* and why, if it failed */
};

/* Silent; 0 or -EINVAL. */
int pmux_reg_script_parse(struct pmux_reg_script *script, const char *text, size_t size);
/* The step that made operation @op, or NULL. */
const struct pmux_step *pmux_reg_script_step_of(const struct pmux_reg_script *script, size_t op);
void pmux_reg_script_free(struct pmux_reg_script *script);

#endif
