/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What DWARF has no direct way to: a type's enclosing scope, the definition of a type that a unit
 * only declares, and the variable at an address. Units are indexed as they are needed. Hold the
 * DSO's lock.
 */
#ifndef PMUX_DATATYPE_DWARF_INDEX_H
#define PMUX_DATATYPE_DWARF_INDEX_H

#include <elfutils/libdw.h>

#include "util/hashmap.h"

#define pmux_die_for_each_child(child, parent) \
	for (bool more = !dwarf_child(parent, child); more; more = !dwarf_siblingof(child, child))

struct pmux_dso;

struct pmux_dwarf_index {
	struct pmux_dso *dso;
	struct pmux_hashmap units;	/* the set of those that are indexed */
	struct pmux_hashmap parents;	/* a DIE -> the namespace or class around it */
	struct pmux_hashmap variables;	/* an address -> a DIE */
	struct pmux_hashmap definitions;	/* the hash of a qualified name -> a DIE, disputed? */
};

void pmux_dwarf_index_init(struct pmux_dwarf_index *index, struct pmux_dso *dso);
void pmux_dwarf_index_free(struct pmux_dwarf_index *index);

/* "ns::outer::name", as a new string. */
char *pmux_dwarf_qualified_name(struct pmux_dwarf_index *index, Dwarf_Die *die, const char *name);
/* Replace a struct's declaration. False if no unit defines the name, or if they disagree. */
bool pmux_dwarf_find_definition(struct pmux_dwarf_index *index, Dwarf_Die *die);
bool pmux_dwarf_find_variable(struct pmux_dwarf_index *index, u64 address, Dwarf_Die *variable);

/* Follow a reference of @die, or of what it stands for. @to may be @die. */
bool pmux_die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *to);
/* Add @text, which may be NULL, to a hash. */
u64 pmux_hash_text(u64 hash, const char *text);

#endif
