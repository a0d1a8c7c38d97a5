/* SPDX-License-Identifier: GPL-2.0-only */
/* Laying the functions that JITs have named over the anonymous memory of their processes. */
#ifndef PMUX_PROFILE_JIT_H
#define PMUX_PROFILE_JIT_H

struct pmux_recording;

/* Call when the changes have been replayed, and before the address spaces are sealed. */
void pmux_jit_add_functions(struct pmux_recording *recording);

#endif
