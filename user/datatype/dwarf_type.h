/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading one DSO's types from its DWARF, each once. Hold the DSO's lock. */
#ifndef PMUX_DATATYPE_DWARF_TYPE_H
#define PMUX_DATATYPE_DWARF_TYPE_H

#include "datatype/dwarf_index.h"
#include "datatype/type.h"

struct pmux_type_reader {
	struct pmux_dwarf_index index;
	void **names;			/* a tsearch() tree, which all DSOs share */
	struct pmux_hashmap types;	/* a DIE -> read?, its type */
	struct pmux_hashmap aliases;	/* the set of (a struct's name, a typedef's name) */
	struct pmux_read_type **all;
	size_t count;
	unsigned int depth;
};

void pmux_type_reader_init(struct pmux_type_reader *reader, struct pmux_dso *dso, void **names);
void pmux_type_reader_free(struct pmux_type_reader *reader);

/* The type of a variable or member, or what a function returns. NULL if void or incomplete. */
const struct pmux_type *pmux_type_of_die(struct pmux_type_reader *reader, Dwarf_Die *owner);
/* The same for what a pointer points to, or for what a function type returns. */
const struct pmux_type *pmux_type_target(struct pmux_type_reader *reader,
					 const struct pmux_type *type);
/* The type of the variable that starts at @address in the file, or NULL. */
const struct pmux_type *pmux_type_of_global(struct pmux_type_reader *reader, u64 address);
/* A lock of the C library, for code that has no DWARF. */
const struct pmux_type *pmux_type_new_lock(struct pmux_type_reader *reader, const char *name,
					   u64 size);

#endif
