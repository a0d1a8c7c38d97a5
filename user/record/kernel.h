/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the running kernel is, and its names. */
#ifndef PMUX_RECORD_KERNEL_H
#define PMUX_RECORD_KERNEL_H

#include "device/session.h"
#include "perfdata/writer.h"

/* Write the mappings of the kernel and its modules. @text gets its address, or 0 if hidden. */
int pmux_kernel_synthesize_maps(struct pmux_writer *writer, u64 *text);
/* After the last sample: attach /proc/kallsyms, or as much of it as the samples need. */
int pmux_kernel_attach_symbols(struct pmux_session *session, struct pmux_writer *writer, u64 text);

#endif
