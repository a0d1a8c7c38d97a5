/* SPDX-License-Identifier: GPL-2.0-only */
/* Synthesized MMAP2 records for the running kernel and its modules. */
#ifndef PMUX_RECORD_KERNEL_MAPS_H
#define PMUX_RECORD_KERNEL_MAPS_H

#include "perfdata/writer.h"

/* Write the mappings of the kernel and its modules. @text gets its address, or 0 if hidden. */
int pmux_kernel_synthesize_maps(struct pmux_writer *writer, u64 *text);

#endif
