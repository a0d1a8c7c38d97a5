// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "perfdata/direct.h"
#include "perfdata/encode.h"
#include "perfdata/notes.h"
#include "util/duration.h"
#include "util/file.h"

#define BLOCK_BYTES	4096U			/* the largest sector */
#define LEAST_BYTES	(64U << 10)		/* less is cheaper to copy */
#define SLOW_NS		(20 * NSEC_PER_MSEC)	/* a disk that takes longer is not asked again */
#define REST_FACTOR	3			/* so a reader waits a quarter of its time at most */

void pmux_direct_init(struct pmux_direct *direct, int fd, u64 note_id)
{
	struct statfs system;

	*direct = (struct pmux_direct){ .fd = fd, .note_id = note_id };
	/* A file system in memory takes the flag, and copies all the same. */
	if (fstatfs(fd, &system) || system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC)
		direct->not_before = UINT64_MAX;
}

/* Take off @pages what could be written. The rest goes the usual way, and shows any real error. */
static void write_pages(struct pmux_direct *direct, struct iovec *pages, size_t size)
{
	u64 start = pmux_now(), took;
	ssize_t done = 0;

	if (!fcntl(direct->fd, F_SETFL, O_DIRECT)) {
		done = write(direct->fd, pages->iov_base, size);
		fcntl(direct->fd, F_SETFL, 0);
	}
	if (done > 0) {
		pages->iov_base = (char *)pages->iov_base + done;
		pages->iov_len -= done;
	}
	took = pmux_now() - start;
	direct->not_before = done == (ssize_t)size && took < SLOW_NS ?
			     start + took * (1 + REST_FACTOR) : UINT64_MAX;
}

/* The size of a note that brings the trace from @offset to where it is in a block of memory. */
static size_t padding_size(u64 offset, const struct iovec *trace)
{
	size_t size = ((uintptr_t)trace->iov_base - offset) % BLOCK_BYTES;

	return size && size < sizeof(struct pmux_perf_event_update) ? size + BLOCK_BYTES : size;
}

/* The page cache gets the trace's two ends, so no page of the file is written both ways. */
static int write_in_three(struct pmux_direct *direct, struct iovec *chunk, size_t padding,
			  size_t head, size_t middle)
{
	static const u8 zeros[BLOCK_BYTES];
	struct iovec *trace = &chunk[PMUX_CHUNK_TRACE];
	struct pmux_buffer first = {};
	int ret;

	if (padding)
		pmux_encode_update(&first, PMUX_NOTE_PADDING, direct->note_id, zeros,
				   padding - sizeof(struct pmux_perf_event_update));
	pmux_buffer_add(&first, chunk->iov_base, chunk->iov_len);
	pmux_buffer_add(&first, trace->iov_base, head);
	ret = pmux_file_write(direct->fd, &(struct iovec){ first.data, first.length }, 1);
	free(first.data);
	if (ret)
		return ret;
	*trace = (struct iovec){ (char *)trace->iov_base + head, trace->iov_len - head };
	write_pages(direct, trace, middle);
	return pmux_file_write(direct->fd, trace, PMUX_CHUNK_SPANS - PMUX_CHUNK_TRACE);
}

s64 pmux_direct_write_chunk(struct pmux_direct *direct, u64 offset,
			    struct iovec chunk[PMUX_CHUNK_SPANS])
{
	const struct iovec *trace = &chunk[PMUX_CHUNK_TRACE];
	size_t size = pmux_spans_size(chunk, PMUX_CHUNK_SPANS), page = getpagesize();
	size_t padding = padding_size(offset + chunk->iov_len, trace);
	size_t head = -(offset + padding + chunk->iov_len) % page;
	size_t middle = (trace->iov_len - MIN(head, trace->iov_len)) / page * page;

	/* Compressed records before it may have left the file at an odd length. */
	if (middle < LEAST_BYTES || padding % 8 || pmux_now() < direct->not_before)
		return pmux_file_write(direct->fd, chunk, PMUX_CHUNK_SPANS) ?: (s64)size;
	return write_in_three(direct, chunk, padding, head, middle) ?: (s64)(padding + size);
}
