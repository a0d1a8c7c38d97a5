/* SPDX-License-Identifier: GPL-2.0-only */
/* Naming a member of a variable from its DWARF type. For one thread at a time. */
#ifndef PMUX_SYMBOLS_DWARF_MEMBER_H
#define PMUX_SYMBOLS_DWARF_MEMBER_H

#include "symbols/symbols.h"

/* What lies @within a variable, as a new string such as "stats[2].hits"; or NULL. */
char *pmux_dso_member(struct pmux_dso *dso, const struct pmux_symbol *variable,
		      u64 within);

#endif
