/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols of the kernel and its modules, from kallsyms, vmlinux and .ko files. */
#ifndef PMUX_SYMBOLS_KERNEL_H
#define PMUX_SYMBOLS_KERNEL_H

#include "symbols/dso.h"

void pmux_kernel_load_file(struct pmux_dso *kernel);
void pmux_kernel_load_symbols(struct pmux_dso *kernel);
const struct pmux_symbol *pmux_kernel_symbol(struct pmux_dso *dso, u64 address,
					     bool variable);
/* A module that was loaded during the recording has its symbols there, by offset. */
void pmux_module_find_own_symbols(struct pmux_dso *module);
void pmux_module_load_file(struct pmux_dso *module);
bool pmux_module_file_address(struct pmux_dso *module, u64 offset, u64 *address);

#endif
