/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The maps and jitdumps of the processes that are recorded. They are found while their processes
 * live, and read at the end, when they are whole.
 */
#ifndef PMUX_RECORD_JIT_FILES_H
#define PMUX_RECORD_JIT_FILES_H

#include "perfdata/clocks.h"
#include "perfdata/writer.h"

struct pmux_jit_files *pmux_jit_files_new(void);
/* Look for JITs in the MMAP2 and FORK records among @records, as soon as they are known. */
void pmux_jit_files_add(struct pmux_jit_files *files, const struct pmux_buffer *records);
/* All that existed has been added. A JIT that comes later cannot have an older map. */
void pmux_jit_files_start(struct pmux_jit_files *files);
/* Attach them, as they are now, to the recording. Both are safe on NULL. */
int pmux_jit_files_attach(const struct pmux_jit_files *files, const struct pmux_clocks *clocks,
			  struct pmux_writer *writer);
void pmux_jit_files_free(struct pmux_jit_files *files);

#endif
