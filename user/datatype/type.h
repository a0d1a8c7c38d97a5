/* SPDX-License-Identifier: GPL-2.0-only */
/* A data type's layout, and what lies at an offset in it. Any thread may use these. */
#ifndef PMUX_DATATYPE_TYPE_H
#define PMUX_DATATYPE_TYPE_H

#include "util/buffer.h"

enum pmux_type_kind {
	PMUX_TYPE_NUMBER,
	PMUX_TYPE_POINTER,		/* or a reference */
	PMUX_TYPE_STRUCT,		/* or a class */
	PMUX_TYPE_UNION,
	PMUX_TYPE_ARRAY,		/* of one dimension; the next is its element */
	PMUX_TYPE_FUNCTION,
};

struct pmux_member {
	const char *name;
	const struct pmux_type *type;
	u64 offset, size;		/* of a bit field, the bytes that hold any of it */
	unsigned int bits;		/* of a bit field, or else 0 */
};

/* Typedefs and qualifiers are left out. Equal names have equal pointers. */
struct pmux_type {
	enum pmux_type_kind kind;
	const char *name;		/* "struct ns::node", "long", "char *" */
	u64 size;			/* 0 for an array of no stated length */
	u64 layout;			/* a hash of the size, and of the members' names and offsets */
	u64 alignment;			/* that every object can be relied on to have */
	const struct pmux_type *element;	/* of an array */

	/* By offset. Those of base classes and of anonymous structs are among them. */
	struct pmux_member *members;
	size_t nr_members;
	struct pmux_member *bases;	/* direct or not */
	size_t nr_bases;
	bool is_open;			/* its last member is an array that runs on past its size */
	bool is_partial;		/* a member has no known place, so a gap may not be a hole */
	bool is_lock;			/* a mutex or the like, whose parts must stay together */
};

/* Some bytes of an object. */
struct pmux_place {
	const struct pmux_type *type;
	u64 offset;
};

static inline bool pmux_type_is_scalar(const struct pmux_type *type)
{
	return type->kind == PMUX_TYPE_NUMBER || type->kind == PMUX_TYPE_POINTER;
}

/* Each unit of a program has its own copy of a type. */
bool pmux_type_same(const struct pmux_type *a, const struct pmux_type *b);
/* Is it a lock, or a library's type such as std::atomic, whose members mean nothing to its users? */
bool pmux_type_hides_members(const struct pmux_type *type);
/* Is it a byte, or an array of them? */
bool pmux_type_is_bytes(const struct pmux_type *type);

/* The member of a struct that holds a byte; NULL in a hole, and outside. */
const struct pmux_member *pmux_place_member(struct pmux_place place);
/* Step into that member, or into an element. Not into a union: any member may be in use. */
bool pmux_place_enter(struct pmux_place *place);
/* As far in as it goes. */
struct pmux_place pmux_place_innermost(struct pmux_place place);
/* Is the byte part of the object, and not in a hole? */
bool pmux_place_is_data(struct pmux_place place);
/* Does an object of type @inner start there? */
bool pmux_place_starts(struct pmux_place place, const struct pmux_type *inner);
/* The same place in the first element of each array on the way. */
struct pmux_place pmux_place_fold(struct pmux_place place);

/*
 * Append the name of @size bytes: "rows[2].count", or "rows[].count" without @indices. Bytes of
 * several members give "first..last". Returns how far the bytes are into what was named.
 */
u64 pmux_place_path(struct pmux_place place, u64 size, bool indices, struct pmux_buffer *path);

#endif
