/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The types and members that a recording's loads and stores touch. A function is analysed when one
 * of its instructions is first asked about. Any thread may call these, but they take a lock, so
 * keep their answers. What they return lives until pmux_datatypes_free().
 */
#ifndef PMUX_DATATYPE_DATATYPE_H
#define PMUX_DATATYPE_DATATYPE_H

#include "datatype/access.h"
#include "symbols/symbols.h"

struct pmux_datatypes;

struct pmux_datatypes *pmux_datatypes_new(void);
/* Before the symbols are freed. */
void pmux_datatypes_free(struct pmux_datatypes *datatypes);

/* Of the instruction at @offset. There is always at least one, even if @dso is NULL. */
struct pmux_accesses pmux_datatypes_accesses(struct pmux_datatypes *datatypes, struct pmux_dso *dso,
					     u64 offset);
/* The type of a global variable, or NULL. */
const struct pmux_type *pmux_datatypes_variable(struct pmux_datatypes *datatypes,
						struct pmux_dso *dso,
						const struct pmux_symbol *variable);
/* Was @name seen as a typedef of @type? */
bool pmux_datatypes_is_alias(struct pmux_datatypes *datatypes, const struct pmux_type *type,
			     const char *name);

#endif
