/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where values meet types: what an address points at, what a load brings, and what to believe
 * when a register has two descriptions. In doubt, the answer is "unknown". @at is a step.
 */
#ifndef PMUX_DATATYPE_LOCATE_H
#define PMUX_DATATYPE_LOCATE_H

#include "datatype/access.h"
#include "datatype/function.h"

/* Sets all but the size. The kind is PMUX_ACCESS_FIELD, PMUX_ACCESS_TYPE or unknown. */
struct pmux_access pmux_value_locate(const struct pmux_function *function, size_t at,
				     struct pmux_value address);
/* Is this part of the frame clear of variables, and of what lies just past an address taken? */
bool pmux_frame_slot_is_private(const struct pmux_function *function, u64 offset, u64 past);

/* What a register holds after it has loaded @size bytes. */
struct pmux_value pmux_value_stored_at(struct pmux_type_reader *reader, struct pmux_place place,
				       u64 size);
struct pmux_value pmux_value_load(const struct pmux_function *function, size_t at,
				  struct pmux_value address, u64 size);

/* Two variables share a register. */
struct pmux_value pmux_value_of_both_variables(struct pmux_value a, struct pmux_value b);
/* A variable, of which DWARF gives a @hint, is in a register whose value was followed. */
struct pmux_value pmux_value_refine(const struct pmux_function *function, size_t at,
				    struct pmux_value value, struct pmux_value hint);
/* Two paths meet. @looped is as for pmux_value_widen(). */
struct pmux_value pmux_value_join(const struct pmux_function *function, size_t at,
				  struct pmux_value value, struct pmux_value other, bool looped);

#endif
