/* SPDX-License-Identifier: GPL-2.0-only */
/* Where DWARF puts a function's variables, and those of the functions that are inlined in it. */
#ifndef PMUX_DATATYPE_VARIABLES_H
#define PMUX_DATATYPE_VARIABLES_H

#include "datatype/function.h"

/* Fill in the function's locals, and the hints of its steps. */
void pmux_function_read_variables(struct pmux_function *function);

#endif
