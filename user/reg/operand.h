/* SPDX-License-Identifier: GPL-2.0-only */
/* "NAME" or "NAME.FIELD", and the value that goes with it, as commands and scripts write them. */
#ifndef PMUX_REG_OPERAND_H
#define PMUX_REG_OPERAND_H

#include "arm/registers.h"

struct pmux_operand {
	struct pmux_register reg;
	const struct pmux_field *field;		/* or NULL */
	u64 mask;
	u64 value;				/* shifted to the field's position */
	bool in_buffer;				/* @value counts from the scratch buffer */
	char name[48];
};

/* Each returns NULL, or what is wrong as a new string. */
char *pmux_operand_parse(struct pmux_operand *operand, const char *text);
/* A number, "BIT(NUMBER)", "buffer", "buffer+NUMBER", or an event of the core @midr, which may be 0. */
char *pmux_operand_parse_value(struct pmux_operand *operand, const char *text, u64 midr);
char *pmux_operand_check_read(const struct pmux_operand *operand);
char *pmux_operand_check_write(const struct pmux_operand *operand);
char *pmux_number_parse(const char *text, u64 *number);

struct armpmu_x_raw_op pmux_operand_write_op(const struct pmux_operand *operand);

/* The shifted value, once the scratch buffer's address is known. */
static inline u64 pmux_operand_value(const struct pmux_operand *operand, u64 buffer)
{
	return (operand->value + (operand->in_buffer ? buffer : 0)) & operand->mask;
}

#endif
