/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The build-id cache in ~/.debug, which perf shares. A file that was at PATH is kept as
 *
 *	PATH/BUILDID/elf		with its separate debug file beside it, as "debug"
 *	.build-id/BU/ILDID		a link to that directory, by which it is found
 *
 * Under sudo, files go in the cache of the calling user, who also gets the recording.
 */
#ifndef PMUX_SYMBOLS_BUILD_ID_CACHE_H
#define PMUX_SYMBOLS_BUILD_ID_CACHE_H

#include "elf/elf_file.h"
#include "symbols/symbols.h"

#define PMUX_CACHED_FILE	"elf"
#define PMUX_CACHED_DEBUG_FILE	"debug"

/* A new path, DIRECTORY/.build-id/BU/ILDID and then @ending. */
char *pmux_build_id_path(const char *directory, const u8 *id, size_t size, const char *ending);

/* Where files are added; NULL if there is no home. */
const char *pmux_build_id_cache_directory(void);
/* A new path to @leaf in @mapped's entry, or NULL if no cache has that. */
char *pmux_build_id_cache_find(const struct pmux_mapped_file *mapped, const char *leaf);
/* Does the cache hold a copy of @file, which will outlast a change to it? */
bool pmux_build_id_cache_has(const struct pmux_mapped_file *mapped, const char *leaf,
			     const struct pmux_elf *file);
/* Silent. -ESTALE if @file has changed since it was opened. */
int pmux_build_id_cache_add(const struct pmux_mapped_file *mapped, const char *leaf,
			    const struct pmux_elf *file);

#endif
