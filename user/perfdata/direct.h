/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing SPE's chunks with O_DIRECT: the disk reads the ring, and no CPU copies it. The ring
 * stays full for as long as the disk takes, so this is done only while the disk is quick.
 */
#ifndef PMUX_PERFDATA_DIRECT_H
#define PMUX_PERFDATA_DIRECT_H

#include <sys/uio.h>

#include "util/base.h"

/* The parts of a chunk: its AUX and AUXTRACE records, SPE's bytes, and zeros to a multiple of 8. */
enum { PMUX_CHUNK_RECORDS, PMUX_CHUNK_TRACE, PMUX_CHUNK_PADDING, PMUX_CHUNK_SPANS };

struct pmux_direct {
	int fd;
	u64 note_id;
	u64 not_before;			/* a time of pmux_now(), or UINT64_MAX for never */
};

void pmux_direct_init(struct pmux_direct *direct, int fd, u64 note_id);
/*
 * Write @chunk at the file's position, which is @offset, directly where that pays. Returns the
 * bytes written, with those of the note that aligns the chunk, or an error.
 */
s64 pmux_direct_write_chunk(struct pmux_direct *direct, u64 offset,
			    struct iovec chunk[PMUX_CHUNK_SPANS]);

#endif
