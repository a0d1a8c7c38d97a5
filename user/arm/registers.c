// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "arm/registers.h"
#include "util/alloc.h"
#include "util/suggest.h"

static const struct pmux_register registers[] = {
#define REG(name, layout, encoding, unit, flags, writable, id_field, field, id_min) \
	{ #name, #layout, writable, encoding, ARMPMU_X_UNIT_##unit, flags, \
	  #id_field "." #field, id_min },
#include "armpmu_x_reg_table.h"
};

static const struct pmux_field fields[] = {
#define FIELD(layout, name, high, low, meaning) { #layout, #name, meaning, high, low },
#include "armpmu_x_reg_table.h"
};

const struct pmux_register *pmux_register_at(size_t index)
{
	return index < ARRAY_SIZE(registers) ? &registers[index] : NULL;
}

void pmux_encoding_format(u16 encoding, char text[PMUX_ENCODING_TEXT])
{
	if (ARMPMU_X_IS_DSU(encoding))
		encoding = ARMPMU_X_DSU_SYSREG(encoding);
	if (ARMPMU_X_IS_DMC(encoding))
		snprintf(text, PMUX_ENCODING_TEXT, "DMC%d+0x%03x", ARMPMU_X_DMC_INDEX(encoding),
			 ARMPMU_X_DMC_OFFSET(encoding));
	else
		snprintf(text, PMUX_ENCODING_TEXT, "S%d_%d_C%d_C%d_%d", encoding >> 14,
			 encoding >> 11 & 7, encoding >> 7 & 15, encoding >> 3 & 15, encoding & 7);
}

/* The table has only the first memory controller's registers. */
static struct pmux_register of_controller(const struct pmux_register *listed, u16 encoding)
{
	struct pmux_register reg = *listed;

	reg.encoding = encoding;
	snprintf(reg.name, sizeof(reg.name), "DMC%d%s", ARMPMU_X_DMC_INDEX(encoding),
		 listed->name + strlen("DMC0"));
	return reg;
}

struct pmux_register pmux_register_of(u16 encoding)
{
	struct pmux_register unlisted = {
		.layout = "", .writable = UINT64_MAX, .encoding = encoding,
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (registers[i].encoding == ARMPMU_X_LISTED(encoding))
			return ARMPMU_X_IS_DMC(encoding) ? of_controller(&registers[i], encoding) :
							   registers[i];
	pmux_encoding_format(encoding, unlisted.name);
	return unlisted;
}

/* Take @prefix and a decimal number up to @most off *@text, and append the number to *@encoding. */
static bool take_part(const char **text, const char *prefix, unsigned int most, u32 *encoding)
{
	const char *digits = *text + strlen(prefix);
	unsigned long part;
	char *end;

	if (strncasecmp(*text, prefix, strlen(prefix)) || *digits < '0' || *digits > '9')
		return false;
	part = strtoul(digits, &end, 10);
	if (part > most)
		return false;
	*encoding = *encoding * (most + 1) + part;
	*text = end;
	return true;
}

static bool parse_encoding(const char *text, u32 *encoding)
{
	*encoding = 0;
	return take_part(&text, "S", 3, encoding) && take_part(&text, "_", 7, encoding) &&
	       take_part(&text, "_C", 15, encoding) && take_part(&text, "_C", 15, encoding) &&
	       take_part(&text, "_", 7, encoding) && !*text &&
	       !ARMPMU_X_IS_DMC(*encoding) && !ARMPMU_X_IS_DSU(*encoding);
}

/* "DMC3_VALUE0" */
static bool parse_controllers(const char *text, u32 *encoding)
{
	u32 controller = 0;

	if (!take_part(&text, "DMC", ARMPMU_X_MAX_DMCS - 1, &controller))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		*encoding = ARMPMU_X_DMC_ENCODING(controller, 0) | registers[i].encoding;
		if (registers[i].unit == ARMPMU_X_UNIT_DMC &&
		    !strcasecmp(text, registers[i].name + strlen("DMC0")))
			return true;
	}
	return false;
}

bool pmux_register_named(const char *name, struct pmux_register *found)
{
	size_t length = strlen(name);
	u32 encoding;

	/* Of PMSCR_EL1, _EL2 and _EL12, the first in the table is the kernel's own. */
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		const char *listed = registers[i].name;

		if (strncasecmp(listed, name, length) ||
		    (listed[length] && strncmp(listed + length, "_EL", 3) != 0))
			continue;
		*found = registers[i];
		return true;
	}
	if (!parse_controllers(name, &encoding) && !parse_encoding(name, &encoding))
		return false;
	*found = pmux_register_of(encoding);
	return true;
}

char *pmux_register_unknown(const char *name)
{
	struct pmux_suggest suggest = { .typed = name };
	char stems[ARRAY_SIZE(registers)][sizeof(registers->name)];
	const char *near;

	if (!strncasecmp(name, "PMXEV", 5))
		return pmux_format("'%s' is not offered; use PMEVCNTRn_EL0 or PMEVTYPERn_EL0",
				   name);

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		char *level;

		memcpy(stems[i], registers[i].name, sizeof(stems[i]));
		level = strstr(stems[i], "_EL");
		if (level && !strcasestr(name, "_EL") &&
		    !(registers[i].flags & ARMPMU_X_REG_AT_EL2))
			*level = '\0';
		pmux_suggest_offer(&suggest, stems[i]);
	}
	near = pmux_suggest_text(&suggest);
	return pmux_format("'%s' is not a register.%s", name, *near ? near :
			   " 'pmux reg list' names them; an encoding looks like S3_0_C9_C9_0.");
}

const struct pmux_field *pmux_field_next(const struct pmux_register *reg,
					 const struct pmux_field *field)
{
	for (field = field ? field + 1 : fields; field < fields + ARRAY_SIZE(fields); field++)
		if (!strcmp(field->layout, reg->layout))
			return field;
	return NULL;
}

const struct pmux_field *pmux_field_named(const struct pmux_register *reg, const char *name)
{
	pmux_for_each_field(field, reg)
		if (!strcasecmp(field->name, name))
			return field;
	return NULL;
}

const char *pmux_unit_name(u32 unit)
{
	switch (unit) {
	case ARMPMU_X_UNIT_PMU:
		return "PMU";
	case ARMPMU_X_UNIT_SPE:
		return "SPE";
	case ARMPMU_X_UNIT_BRBE:
		return "BRBE";
	case ARMPMU_X_UNIT_DSU:
		return "DSU";
	case ARMPMU_X_UNIT_DMC:
		return "DMC";
	default:
		return "ID";
	}
}
