/* SPDX-License-Identifier: GPL-2.0-only */
/* Demangling of C++ and Rust names. */
#ifndef PMUX_ELF_DEMANGLE_H
#define PMUX_ELF_DEMANGLE_H

#include "util/base.h"

/*
 * A C++ or Rust name as its source spells it; a new string. A C++ function has its parameters,
 * which tell it from its overloads, and no return type. A symbol's version is left out.
 */
char *pmux_demangle(const char *name);
/* Is this the mangled name of the destructor that also frees its object? */
bool pmux_is_deleting_destructor(const char *name);

#endif
