/* SPDX-License-Identifier: GPL-2.0-only */
/* Demangling of C++ and Rust names. */
#ifndef PMUX_SYMBOLS_DEMANGLE_H
#define PMUX_SYMBOLS_DEMANGLE_H

/* A C++ or Rust name as its source spells it, with no symbol version; a new string. */
char *pmux_demangle(const char *name);

#endif
