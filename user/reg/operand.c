// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "reg/event_names.h"
#include "reg/operand.h"
#include "util/alloc.h"
#include "util/suggest.h"
#include "util/text.h"

#define BUFFER_WORD	"buffer"
#define BIT_START	"BIT("

static char *unknown_field(const struct pmux_register *reg, const char *name)
{
	struct pmux_suggest suggest = { .typed = name };

	pmux_for_each_field(field, reg)
		pmux_suggest_offer(&suggest, field->name);
	return pmux_format("%s has no field '%s'.%s 'pmux reg list -v %s' shows its fields.",
			   reg->name, name, pmux_suggest_text(&suggest), reg->name);
}

char *pmux_operand_parse(struct pmux_operand *operand, const char *text)
{
	const char *dot = strchrnul(text, '.');
	char *name = pmux_strndup(text, dot - text);
	char *error = NULL;

	*operand = (struct pmux_operand){ .mask = UINT64_MAX };
	if (!pmux_register_named(name, &operand->reg))
		error = pmux_register_unknown(name);
	free(name);
	if (error)
		return error;

	if (*dot) {
		operand->field = pmux_field_named(&operand->reg, dot + 1);
		if (!operand->field)
			return unknown_field(&operand->reg, dot + 1);
		operand->mask = pmux_field_mask(operand->field);
	}
	snprintf(operand->name, sizeof(operand->name), "%s%s%s", operand->reg.name, *dot ? "." : "",
		 operand->field ? operand->field->name : "");
	return NULL;
}

char *pmux_number_parse(const char *text, u64 *number)
{
	int ret = pmux_parse_u64(text, number);

	if (ret == -ERANGE)
		return pmux_format("'%s' does not fit in 64 bits", text);
	if (ret)
		return pmux_format("'%s' is not a number; write 4096, 0x1000 or 0b101", text);
	return NULL;
}

/* An address is not shifted to its field, as in "LIMIT=buffer+0x10000". */
static char *parse_address(struct pmux_operand *operand, const char *offset)
{
	char *error;

	operand->in_buffer = true;
	if (operand->reg.encoding != ARMPMU_X_PMBPTR_EL1 &&
	    (operand->reg.encoding != ARMPMU_X_PMBLIMITR_EL1 || !(operand->mask >> 63)))
		return pmux_format("only PMBPTR_EL1 and PMBLIMITR_EL1 take an address, not %s",
				   operand->name);
	if (!*offset)
		return NULL;
	error = pmux_number_parse(offset + 1, &operand->value);
	if (!error && (operand->value & ~operand->mask))
		error = pmux_format("%s takes a multiple of 4096", operand->name);
	return error;
}

static char *parse_bit(const char *text, u64 *number)
{
	size_t length = strcspn(text, ")");
	char *digits = pmux_strndup(text + strlen(BIT_START), length - strlen(BIT_START));
	u64 bit;
	bool sound = !strcmp(text + length, ")") && !pmux_parse_u64(digits, &bit) && bit < 64;

	free(digits);
	if (!sound)
		return pmux_format("'%s' is not a bit; write BIT(0) to BIT(63), with no blanks", text);
	*number = BIT_ULL(bit);
	return NULL;
}

static char *parse_number(const struct pmux_operand *operand, const char *text, u64 midr, u64 *number)
{
	if (!strncasecmp(text, BIT_START, strlen(BIT_START)))
		return parse_bit(text, number);
	if (isalpha((u8)*text) && pmux_operand_takes_event(operand))
		return pmux_event_number_parse(operand, text, midr, number);
	return pmux_number_parse(text, number);
}

char *pmux_operand_parse_value(struct pmux_operand *operand, const char *text, u64 midr)
{
	size_t word = strcspn(text, "+");
	u64 most = pmux_field_get(operand->mask, UINT64_MAX);
	u64 number = 0;
	char *error;

	if (word == strlen(BUFFER_WORD) && !strncasecmp(text, BUFFER_WORD, word))
		return parse_address(operand, text + word);
	error = parse_number(operand, text, midr, &number);
	if (error)
		return error;
	if (number > most)
		return pmux_format("%s does not fit in %s, whose largest value is %#" PRIx64, text,
				   operand->name, most);
	operand->value = pmux_field_prep(operand->mask, number);
	return NULL;
}

char *pmux_operand_check_read(const struct pmux_operand *operand)
{
	if (operand->reg.flags & ARMPMU_X_REG_WRITE_ONLY)
		return pmux_format("%s is write-only", operand->reg.name);
	return NULL;
}

char *pmux_operand_check_write(const struct pmux_operand *operand)
{
	if (!(operand->reg.writable & operand->mask))
		return pmux_format("%s is read-only", operand->name);
	return NULL;
}

struct armpmu_x_raw_op pmux_operand_write_op(const struct pmux_operand *operand)
{
	return (struct armpmu_x_raw_op){
		.type = ARMPMU_X_RAW_WRITE,
		.target = operand->reg.encoding,
		.flags = operand->in_buffer ? ARMPMU_X_RAW_OP_BUFFER : 0,
		.mask = operand->mask,
		.value = operand->value,
	};
}
