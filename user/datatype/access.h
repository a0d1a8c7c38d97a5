/* SPDX-License-Identifier: GPL-2.0-only */
/* What a load or store touches, and the names for it. Any thread may use these. */
#ifndef PMUX_DATATYPE_ACCESS_H
#define PMUX_DATATYPE_ACCESS_H

#include "datatype/type.h"

enum pmux_access_kind {
	PMUX_ACCESS_UNKNOWN,
	PMUX_ACCESS_SPILL,		/* a slot in the function's own frame that is no variable's */
	PMUX_ACCESS_JUMP_TABLE,		/* of a switch */
	PMUX_ACCESS_GOT,		/* a function's address, which a stub of the PLT loads */
	PMUX_ACCESS_GLOBAL,		/* something in the file's data; the address says what */
	PMUX_ACCESS_TYPE,		/* a known type, but one of several of its members */
	PMUX_ACCESS_FIELD,
};

struct pmux_access {
	enum pmux_access_kind kind;
	u32 size;			/* 0 if the instruction is unknown */
	/* The outermost type that is known. Inside an array, any one element stands for all. */
	struct pmux_place place;
	u64 stride;			/* the true offset may differ by a multiple of this */
	const char *variable;		/* if the whole object is one; or NULL */
	bool is_global;			/* it was found by its address */
	bool by_helper;			/* the instruction is in one of the compiler's atomic helpers */
};

/* What an instruction may touch. Only an atomic helper has more than one answer. */
struct pmux_accesses {
	const struct pmux_access *list;
	size_t count;
};

/* An instruction was seen to touch an address. */
struct pmux_sighting {
	struct pmux_accesses accesses;
	u64 address;
};

/*
 * What those of the accesses agree on that could have been to the address. An access is also ruled
 * out if its object would leave no room for that of one of the @nr_nearby sightings.
 */
struct pmux_access pmux_accesses_choose(struct pmux_sighting seen,
					const struct pmux_sighting *nearby, size_t nr_nearby);
/* Is the object's start known, and not only the place within one of its arrays? */
bool pmux_access_is_placed(const struct pmux_access *access);
/* The address is at @place in the global variable @name. The instruction's @own answer may differ. */
struct pmux_access pmux_access_of_global(struct pmux_access own, const char *name,
					 struct pmux_place place);

/* "struct node", for an array of them too. NULL if unknown. Equal names have equal pointers. */
const char *pmux_access_type_name(const struct pmux_access *access);
/*
 * For PMUX_ACCESS_FIELD: "inner.rows[].count", as a new string. A type that is no struct gives the
 * name of its variable, or else NULL.
 */
char *pmux_access_field_name(const struct pmux_access *access);
/* For that kind and PMUX_ACCESS_TYPE: "pool[2].next" or "struct node.next", as a new string. */
char *pmux_access_describe(const struct pmux_access *access);

#endif
