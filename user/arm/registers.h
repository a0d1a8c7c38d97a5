/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of registers, by name and by encoding. */
#ifndef PMUX_ARM_REGISTERS_H
#define PMUX_ARM_REGISTERS_H

#include "armpmu_x_reg.h"
#include "util/base.h"

struct pmux_field {
	const char *layout;
	const char *name;
	const char *meaning;
	u8 high, low;
};

struct pmux_register {
	char name[28];
	const char *layout;
	u64 writable;
	u16 encoding;
	u8 unit;		/* ARMPMU_X_UNIT_* */
	u8 flags;		/* ARMPMU_X_REG_* */
	const char *id_field;	/* the ID field that must be at least @id_min */
	u8 id_min;
};

/* Row @index of the table, or NULL past the last. */
const struct pmux_register *pmux_register_at(size_t index);
/* One that the table lacks is named by its encoding, and has no fields. */
struct pmux_register pmux_register_of(u16 encoding);
/*
 * By a name in any letter case, whose _ELn may be left out, or as "S3_0_C9_C9_0".
 * The table's "DMC0_" may have any controller's number.
 */
bool pmux_register_named(const char *name, struct pmux_register *found);
/* Why pmux_register_named() failed, as a new string. */
char *pmux_register_unknown(const char *name);

/* The field after @field, lowest first. Start from NULL; NULL at the end. */
const struct pmux_field *pmux_field_next(const struct pmux_register *reg,
					 const struct pmux_field *field);
const struct pmux_field *pmux_field_named(const struct pmux_register *reg, const char *name);

#define pmux_for_each_field(field, reg)							\
	for (const struct pmux_field *field = pmux_field_next(reg, NULL); (field);	\
	     (field) = pmux_field_next(reg, field))

static inline u64 pmux_field_mask(const struct pmux_field *field)
{
	return GENMASK_ULL(field->high, field->low);
}

#define PMUX_ENCODING_TEXT 24

/* "S3_0_C9_C9_0"; for a memory controller, its number and an offset: "DMC0+0x030". */
void pmux_encoding_format(u16 encoding, char text[PMUX_ENCODING_TEXT]);
/* "PMU", "SPE", "BRBE", "DSU" or "DMC"; "ID" for 0. */
const char *pmux_unit_name(u32 unit);

#endif
