// SPDX-License-Identifier: GPL-2.0-only
/*
 * "perf record -z" cuts one zstd stream of records into pieces, with plain
 * records between them. A record may straddle two pieces, so only whole ones
 * are written out, and the rest waits.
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

struct expander {
	ZSTD_DStream *stream;
	FILE *spool;
	u64 allowance;
	size_t waiting;
	u8 block[4 << 16];		/* more than the largest record */
};

/* -EBADMSG if what was unpacked is not records. */
static int write_whole_records(struct expander *expander)
{
	struct pmux_bytes rest = { .data = expander->block, .size = expander->waiting };
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record))
		if (record.trace.size || record.trace.overrun)
			return -EBADMSG;
	fwrite(expander->block, 1, expander->waiting - rest.size, expander->spool);
	memmove(expander->block, rest.data, rest.size);
	expander->waiting = rest.size;
	return rest.size > UINT16_MAX ? -EBADMSG : 0;
}

static int expand_piece(struct expander *expander, struct pmux_bytes piece)
{
	ZSTD_inBuffer in = { .src = piece.data, .size = piece.size };
	ZSTD_outBuffer out = { .dst = expander->block, .size = sizeof(expander->block) };
	int ret = piece.overrun ? -EBADMSG : 0;

	while (!ret && (in.pos < in.size || out.pos == out.size)) {
		out.pos = expander->waiting;
		if (ZSTD_isError(ZSTD_decompressStream(expander->stream, &out, &in)))
			return -EBADMSG;
		if (__builtin_sub_overflow(expander->allowance, out.pos - expander->waiting,
					   &expander->allowance))
			return -E2BIG;
		expander->waiting = out.pos;
		ret = write_whole_records(expander);
	}
	return ret;
}

static int expand_record(struct expander *expander, const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	if (record->type == PMUX_RECORD_COMPRESSED)
		return expand_piece(expander, body);
	if (record->type == PMUX_RECORD_COMPRESSED2)
		return expand_piece(expander, pmux_take(&body, pmux_take_u64(&body), 1));
	fwrite(record->whole.data, 1, record->whole.size + record->trace.size, expander->spool);
	return 0;
}

static int expand_records(struct pmux_perf_file *file, struct expander *expander)
{
	struct pmux_bytes records = file->records;
	const u8 *dropped = records.data;
	struct pmux_perf_record record;
	int ret = 0;

	while (!ret && !ferror(expander->spool) && pmux_perf_record_next(&records, &record)) {
		ret = expand_record(expander, &record);
		pmux_input_map_advance(&file->input, &dropped, records.data);
	}
	if (ret == -E2BIG)
		return pmux_fail(E2BIG, "'%s' unpacks to more than the limit of %d times its size",
				 file->name, MAX_RATIO);
	file->truncated |= ret || records.size || expander->waiting;
	return 0;
}

/* perf compresses all that it takes from its rings, so a plain sample settles the question. */
bool pmux_perf_file_is_compressed(const struct pmux_perf_file *file)
{
	struct pmux_bytes records = file->records;
	const u8 *dropped = records.data;
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record) && record.type != PERF_RECORD_SAMPLE) {
		if (record.type == PMUX_RECORD_COMPRESSED || record.type == PMUX_RECORD_COMPRESSED2)
			return true;
		pmux_input_map_advance(&file->input, &dropped, records.data);
	}
	return false;
}

int pmux_perf_file_decompress(struct pmux_perf_file *file)
{
	FILE *spool = pmux_spool_new();
	struct expander *expander;
	int ret;

	if (!spool)
		return -EIO;
	expander = pmux_calloc(1, sizeof(*expander));
	expander->stream = ZSTD_createDStream();
	expander->spool = spool;
	expander->allowance = ALWAYS_ALLOWED + MAX_RATIO * (u64)file->records.size;
	ret = expander->stream ? expand_records(file, expander) : pmux_fail(ENOMEM, "out of memory");
	ZSTD_freeDStream(expander->stream);
	free(expander);
	if (ret) {
		fclose(spool);
		return ret;
	}
	pmux_input_map_close(&file->input);
	ret = pmux_input_map_from_spool(&file->input, spool);
	file->records = file->input.bytes;
	return ret;
}
