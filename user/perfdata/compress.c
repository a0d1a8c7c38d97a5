// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <zstd.h>

#include "perfdata/compress.h"
#include "perfdata/format.h"
#include "perfdata/records.h"

/* A report unpacks a frame whole, for any record of it. */
#define FRAME_BYTES (256 << 10)

/* A flush makes each record unpack to its own piece, for which perf has just enough room. */
static int add_piece(ZSTD_CCtx *context, struct pmux_bytes piece, ZSTD_EndDirective end,
		     struct pmux_buffer *out)
{
	struct perf_event_header header = { .type = PMUX_RECORD_COMPRESSED };
	ZSTD_inBuffer in = { .src = piece.data, .size = piece.size };
	ZSTD_outBuffer record = {
		.dst = pmux_buffer_extend(out, UINT16_MAX), .size = UINT16_MAX,
		.pos = sizeof(header),
	};

	if (ZSTD_compressStream2(context, &record, &in, end))
		return -ENOMEM;
	header.size = record.pos;
	memcpy(record.dst, &header, sizeof(header));
	out->length -= record.size - record.pos;
	return 0;
}

static int add_frame(ZSTD_CCtx *context, const u8 *from, const u8 *to, struct pmux_buffer *out)
{
	struct pmux_bytes rest = { .data = from, .size = to - from };
	int ret = 0;

	/* Given the size, zstd takes no more memory than the frame needs. */
	ZSTD_CCtx_setPledgedSrcSize(context, rest.size);
	while (!ret && rest.size) {
		struct pmux_bytes piece = pmux_take(&rest, MIN(rest.size, PMUX_COMPRESSED_PIECE), 1);

		ret = add_piece(context, piece, rest.size ? ZSTD_e_flush : ZSTD_e_end, out);
	}
	return ret;
}

int pmux_compress_records(struct pmux_bytes records, int level, struct pmux_buffer *out)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	const u8 *from = records.data;
	struct pmux_perf_record record;
	int ret = 0;

	if (!context)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
	while (!ret && pmux_perf_record_next(&records, &record)) {
		if (record.type == PMUX_RECORD_AUXTRACE) {
			ret = add_frame(context, from, record.whole.data, out);
			pmux_buffer_add(out, record.whole.data, record.whole.size + record.trace.size);
			from = records.data;
		} else if (records.data - from >= FRAME_BYTES) {
			ret = add_frame(context, from, records.data, out);
			from = records.data;
		}
	}
	ret = ret ?: add_frame(context, from, records.data, out);
	ZSTD_freeCCtx(context);
	return ret;
}

struct pmux_bytes pmux_compressed_piece(const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	return record->type == PMUX_RECORD_COMPRESSED ? body :
	       pmux_take(&body, pmux_take_u64(&body), 1);
}

bool pmux_unpack_frames(struct pmux_bytes records, void *to, size_t size)
{
	struct pmux_buffer frames = {};
	struct pmux_perf_record record;
	size_t unpacked;

	while (pmux_perf_record_next(&records, &record)) {
		struct pmux_bytes piece = pmux_compressed_piece(&record);

		pmux_buffer_add(&frames, piece.data, piece.size);
	}
	unpacked = ZSTD_decompress(to, size, frames.data, frames.length);
	free(frames.data);
	return unpacked == size;
}
