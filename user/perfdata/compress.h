/* SPDX-License-Identifier: GPL-2.0-only */
/* Records packed with zstd, in the form that "perf record -z" writes. */
#ifndef PMUX_PERFDATA_COMPRESS_H
#define PMUX_PERFDATA_COMPRESS_H

#include "perfdata/records.h"
#include "util/buffer.h"

#define PMUX_MAX_COMPRESSION_LEVEL	22
/* The most that one compressed record unpacks to. Even noise then fits in a record. */
#define PMUX_COMPRESSED_PIECE		(60U << 10)

/*
 * Add the whole @records to @out, as zstd frames of their own, so that threads need not share a
 * stream. SPE's chunks stay as they are: perf looks for those by their place in the file.
 */
int pmux_compress_records(struct pmux_bytes records, int level, struct pmux_buffer *out);

static inline bool pmux_record_is_compressed(const struct pmux_perf_record *record)
{
	return record->type == PMUX_RECORD_COMPRESSED || record->type == PMUX_RECORD_COMPRESSED2;
}

/* The piece of a zstd stream that such a record holds. */
struct pmux_bytes pmux_compressed_piece(const struct pmux_perf_record *record);
/* Unpack @records, which hold whole frames. False unless that comes to exactly @size bytes. */
bool pmux_unpack_frames(struct pmux_bytes records, void *to, size_t size);

#endif
