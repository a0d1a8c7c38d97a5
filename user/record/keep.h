/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeping the recorded programs and libraries in the build-id cache, so that reports still have
 * their names after a rebuild.
 *
 * A file is opened when its first mapping is seen, which saves it from being deleted or replaced.
 * Only a copy saves it from being written over, so a thread makes one at once, up to a budget.
 * The other files wait, and are copied after the run if they have samples.
 */
#ifndef PMUX_RECORD_KEEP_H
#define PMUX_RECORD_KEEP_H

#include "device/session.h"
#include "perfdata/writer.h"
#include "symbols/symbols.h"

struct pmux_keep;

/* Without @cache, files are only told apart. @session is asked for the time. */
struct pmux_keep *pmux_keep_new(struct pmux_session *session, bool cache);
/* While this is set, new files wait. Most of what a whole system has mapped never runs. */
void pmux_keep_defer(struct pmux_keep *keep, bool defer);
/* Call for each mapping as soon as it is known. If @mapped has no build id, it may get one. */
void pmux_keep_mapping(struct pmux_keep *keep, const struct pmux_perf_mmap2 *record,
		       struct pmux_mapped_file *mapped);

/* The rest are safe on NULL. */

/* Write the notes that give the ids of mappings that had none. */
int pmux_keep_write_ids(struct pmux_keep *keep, struct pmux_writer *writer);
/* When a file is complete: finish the copies under way. Returns whether any file waits. */
bool pmux_keep_stop(struct pmux_keep *keep);
/* Then: copy the file of @mapped if it waits; or with NULL, all that do. */
void pmux_keep_waiting(struct pmux_keep *keep, const struct pmux_mapped_file *mapped);
/* Warns if a file could not be kept. */
void pmux_keep_free(struct pmux_keep *keep);

#endif
