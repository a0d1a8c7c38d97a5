/* SPDX-License-Identifier: GPL-2.0-only */
/* Values of registers on CPUs: read just now, or loaded from a saved dump. */
#ifndef PMUX_REG_DUMP_H
#define PMUX_REG_DUMP_H

#include "output/json.h"
#include "reg/operand.h"
#include "util/cpus.h"

#define PMUX_DUMP_MAX_BYTES (256 << 20)

struct pmux_reg_value {
	u32 cpu;
	u16 encoding;
	u64 value;
};

/* Starts zeroed; free() the list. */
struct pmux_reg_dump {
	struct pmux_reg_value *list;
	size_t count;
	struct pmux_cpus cpus;
};

void pmux_reg_dump_add(struct pmux_reg_dump *dump, u32 cpu, u16 encoding, u64 value);
/* Add what "pmux reg dump" or "pmux reg read --json" printed. A failure is explained. */
int pmux_reg_dump_load(struct pmux_reg_dump *dump, const char *path);

/* Print a line for each value. */
void pmux_reg_dump_print(const struct pmux_reg_dump *dump, FILE *out);
json_t *pmux_reg_dump_json(const struct pmux_reg_dump *dump);

#endif
