/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's symbols, stored in the recording so that it can be read on another machine. */
#ifndef PMUX_RECORD_KERNEL_SYMBOLS_H
#define PMUX_RECORD_KERNEL_SYMBOLS_H

#include "device/session.h"
#include "perfdata/writer.h"

/* After the last sample: attach /proc/kallsyms, or as much of it as the samples need. */
int pmux_kernel_attach_symbols(struct pmux_session *session, struct pmux_writer *writer, u64 text);

#endif
