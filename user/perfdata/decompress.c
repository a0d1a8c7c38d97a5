// SPDX-License-Identifier: GPL-2.0-only
/*
 * "perf record -z" cuts one zstd stream of records into pieces, with plain
 * records between them. A record may straddle two pieces, so only whole ones
 * are written out, and the rest waits. Each file of a directory has its own stream.
 */
#include <errno.h>
#include <stdlib.h>
#include <zstd.h>

#include "perfdata/decompress.h"
#include "perfdata/file.h"
#include "util/alloc.h"
#include "util/message.h"

/* Real recordings shrink up to about a hundredfold. */
#define MAX_RATIO	2000
#define ALWAYS_ALLOWED	(16 << 20)

struct decompressor {
	ZSTD_DStream *stream;
	FILE *spool;
	u64 allowance;
	size_t waiting;
	u8 block[4 << 16];		/* more than the largest record */
};

/* -EBADMSG if what was unpacked is not records. */
static int write_whole_records(struct decompressor *decompressor)
{
	struct pmux_bytes rest = { .data = decompressor->block, .size = decompressor->waiting };
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record))
		if (record.trace.size || record.trace.overrun)
			return -EBADMSG;
	fwrite(decompressor->block, 1, decompressor->waiting - rest.size, decompressor->spool);
	memmove(decompressor->block, rest.data, rest.size);
	decompressor->waiting = rest.size;
	return rest.size > UINT16_MAX ? -EBADMSG : 0;
}

static int decompress_piece(struct decompressor *decompressor, struct pmux_bytes piece)
{
	ZSTD_inBuffer in = { .src = piece.data, .size = piece.size };
	ZSTD_outBuffer out = { .dst = decompressor->block, .size = sizeof(decompressor->block) };
	int ret = piece.overrun ? -EBADMSG : 0;

	while (!ret && (in.pos < in.size || out.pos == out.size)) {
		out.pos = decompressor->waiting;
		if (ZSTD_isError(ZSTD_decompressStream(decompressor->stream, &out, &in)))
			return -EBADMSG;
		if (__builtin_sub_overflow(decompressor->allowance, out.pos - decompressor->waiting,
					   &decompressor->allowance))
			return -E2BIG;
		decompressor->waiting = out.pos;
		ret = write_whole_records(decompressor);
	}
	return ret;
}

static int decompress_record(struct decompressor *decompressor,
			     const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	if (record->type == PMUX_RECORD_COMPRESSED)
		return decompress_piece(decompressor, body);
	if (record->type == PMUX_RECORD_COMPRESSED2)
		return decompress_piece(decompressor, pmux_take(&body, pmux_take_u64(&body), 1));
	fwrite(record->whole.data, 1, record->whole.size + record->trace.size, decompressor->spool);
	return 0;
}

static int decompress_part(struct pmux_perf_file *file, struct pmux_bytes records,
			   struct decompressor *decompressor)
{
	const u8 *dropped = records.data;
	struct pmux_perf_record record;
	int ret = 0;

	while (!ret && !ferror(decompressor->spool) && pmux_perf_record_next(&records, &record)) {
		ret = decompress_record(decompressor, &record);
		pmux_input_map_advance(&file->input, &dropped, records.data);
	}
	if (ret == -E2BIG)
		return pmux_fail(E2BIG, "'%s' unpacks to more than the limit of %d times its size",
				 file->name, MAX_RATIO);
	file->truncated |= ret || records.size || decompressor->waiting;
	decompressor->waiting = 0;
	ZSTD_DCtx_reset(decompressor->stream, ZSTD_reset_session_only);
	return 0;
}

/* perf compresses all that it takes from its rings, so a plain sample settles the question. */
static bool is_compressed(const struct pmux_perf_file *file, struct pmux_bytes records)
{
	const u8 *dropped = records.data;
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record) && record.type != PERF_RECORD_SAMPLE) {
		if (record.type == PMUX_RECORD_COMPRESSED || record.type == PMUX_RECORD_COMPRESSED2)
			return true;
		pmux_input_map_advance(&file->input, &dropped, records.data);
	}
	return false;
}

bool pmux_perf_file_is_compressed(const struct pmux_perf_file *file)
{
	struct pmux_bytes records;

	for (size_t part = 0; pmux_perf_file_part(file, part, &records); part++)
		if (is_compressed(file, records))
			return true;
	return false;
}

int pmux_perf_file_decompress(struct pmux_perf_file *file)
{
	FILE *spool = pmux_spool_new();
	struct decompressor *decompressor;
	struct pmux_bytes records;
	int ret;

	if (!spool)
		return -EIO;
	decompressor = pmux_calloc(1, sizeof(*decompressor));
	decompressor->stream = ZSTD_createDStream();
	decompressor->spool = spool;
	decompressor->allowance = ALWAYS_ALLOWED + MAX_RATIO * (u64)file->input.bytes.size;
	ret = decompressor->stream ? 0 : pmux_fail(ENOMEM, "out of memory");
	for (size_t part = 0; !ret && pmux_perf_file_part(file, part, &records); part++)
		ret = decompress_part(file, records, decompressor);
	ZSTD_freeDStream(decompressor->stream);
	free(decompressor);
	if (ret) {
		fclose(spool);
		return ret;
	}
	file->compressed = file->input;
	file->compressed_records = file->records;
	file->input = (struct pmux_input_map){ .modified = file->input.modified };
	ret = pmux_input_map_from_spool(&file->input, spool);
	file->records = file->input.bytes;
	return ret;
}
