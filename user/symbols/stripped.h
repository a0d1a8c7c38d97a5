/* SPDX-License-Identifier: GPL-2.0-only */
/* What would give a stripped file its names: a debug package, or a debug file by build id. */
#ifndef PMUX_SYMBOLS_STRIPPED_H
#define PMUX_SYMBOLS_STRIPPED_H

#include "symbols/symbols.h"

/* Each returns a new string, and is for a DSO whose file was found. The id may be NULL. */
char *pmux_stripped_build_id(const struct pmux_dso *dso);
char *pmux_stripped_advice(const struct pmux_dso *dso);

#endif
