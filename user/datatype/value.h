/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is known of a register's value at an instruction, on every path that leads there:
 *
 *	a base, which depends on the kind, + offset + stride * (some integer)
 */
#ifndef PMUX_DATATYPE_VALUE_H
#define PMUX_DATATYPE_VALUE_H

#include "datatype/type.h"

enum pmux_value_kind {
	PMUX_VALUE_UNSET,		/* no path that can run has given it one yet */
	PMUX_VALUE_UNKNOWN,
	PMUX_VALUE_NUMBER,		/* no pointer; the base is 0 */
	PMUX_VALUE_FILE,		/* the base is where the file is loaded */
	PMUX_VALUE_FRAME,		/* the base is the stack pointer on entry */
	PMUX_VALUE_POINTER,		/* the base is an object of @type */
};

struct pmux_value {
	const struct pmux_type *type;
	u64 offset;			/* may wrap below 0 */
	s32 stride;			/* 0 for an exact value */
	/* How far from @offset those of other paths were: a loop's next turn, or another branch. */
	u32 below, above;
	/* Values with the same one, if it is not 0, share their integer: i + 2 * i is 3 * i. */
	u32 integer : 24;
	u32 kind : 6;			/* enum pmux_value_kind */
	u32 alone : 1;			/* what lies beside the base may have any type */
	/* Not set if the program starts from @offset itself, as a loop from a constant does. */
	u32 opaque : 1;
};

#define PMUX_UNKNOWN_VALUE	((struct pmux_value){ .kind = PMUX_VALUE_UNKNOWN })
#define PMUX_SOME_NUMBER \
	((struct pmux_value){ .kind = PMUX_VALUE_NUMBER, .stride = 1, .opaque = true })

static inline struct pmux_value pmux_value_exact(enum pmux_value_kind kind, u64 offset)
{
	return (struct pmux_value){ .kind = kind, .offset = offset };
}

/* Unknown if @type is NULL. */
static inline struct pmux_value pmux_value_pointer(const struct pmux_type *type, u64 offset)
{
	return type ? (struct pmux_value){ .kind = PMUX_VALUE_POINTER, .type = type, .offset = offset } :
		      PMUX_UNKNOWN_VALUE;
}

static inline bool pmux_value_is_constant(struct pmux_value value)
{
	return value.kind == PMUX_VALUE_NUMBER && !value.stride;
}

static inline struct pmux_value pmux_value_moved(struct pmux_value value, u64 distance)
{
	value.offset += value.kind > PMUX_VALUE_UNKNOWN ? distance : 0;
	return value;
}

bool pmux_value_equal(const struct pmux_value *a, const struct pmux_value *b);
/* Unknown unless one of them is a number. */
struct pmux_value pmux_value_add(struct pmux_value a, struct pmux_value b);
struct pmux_value pmux_value_scale(struct pmux_value number, s64 factor);
/* The low 32 bits of a number. */
struct pmux_value pmux_value_narrow(struct pmux_value number);
/* One that covers both, which have the same base. Says if @other comes round a loop. */
struct pmux_value pmux_value_widen(struct pmux_value value, struct pmux_value other, bool looped);

#endif
