/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Following values through a function's registers and spill slots, along every path, until nothing
 * changes. DWARF's variables say where types start from; the instructions carry them to the
 * temporaries that no variable names, such as "a->b" in "a->b->c".
 */
#ifndef PMUX_DATATYPE_FLOW_H
#define PMUX_DATATYPE_FLOW_H

#include "datatype/access.h"
#include "datatype/function.h"

/* Fill in what the instructions alone show of the function's frame. */
void pmux_flow_find_frame(struct pmux_function *function);
/* Fill in, from zero, one for each step. A call of an atomic helper gets the helper's access. */
void pmux_flow_find_accesses(struct pmux_function *function, struct pmux_access *accesses);

#endif
