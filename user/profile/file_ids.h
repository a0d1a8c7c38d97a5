/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which file a mapping is of. Its record may have the build id. If not, pmux's recordings give
 * it in a note for the inode, and perf's in a list of paths.
 */
#ifndef PMUX_PROFILE_FILE_IDS_H
#define PMUX_PROFILE_FILE_IDS_H

#include "profile/threads.h"

struct pmux_file_ids;

struct pmux_file_ids *pmux_file_ids_new(const struct pmux_perf_file *file,
					const struct pmux_threads *threads,
					struct pmux_intern *intern);
void pmux_file_ids_free(struct pmux_file_ids *ids);
/* Ask in the order of time. Returns the size of the id, or 0 if it is not known. */
size_t pmux_file_ids_find(struct pmux_file_ids *ids, const struct pmux_task_change *mapping,
			  u8 id[PMUX_BUILD_ID_MAX]);

#endif
