/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers and their values, for people and as JSON. */
#ifndef PMUX_REG_DESCRIBE_H
#define PMUX_REG_DESCRIBE_H

#include "output/json.h"
#include "reg/operand.h"
#include "util/cpus.h"

#define PMUX_REG_VALUE "0x%016" PRIx64

/* A number; a field of more than 32 bits is a "0x" string. */
json_t *pmux_field_json(const struct pmux_field *field, u64 value);
/* {"name", "value", "fields"} */
json_t *pmux_value_json(const struct pmux_register *reg, u64 value);
/* A row of the table. */
json_t *pmux_register_json(const struct pmux_register *reg);

/* "0x0000000000003041" for a register, and "6" or "0x41" for a field. A new string. */
char *pmux_operand_format(const struct pmux_operand *operand, u64 value);
/* "CPU 1" or "CPUs 0-3", as a new string. */
char *pmux_cpus_title(const struct pmux_cpus *cpus);

/* Print a line for each field, with its meaning, and its part of *@value unless that is NULL. */
void pmux_fields_print(const struct pmux_register *reg, const u64 *value, FILE *out);
/* The register's line of "pmux reg list". */
void pmux_register_print(const struct pmux_register *reg, FILE *out);

#endif
