// SPDX-License-Identifier: GPL-2.0-only
/*
 * A compressed recording has a zstd stream of records, cut into pieces, with plain records between
 * them. Each file of a directory has its own stream. This finds where the content lies:
 *
 *  - Plain records are read where they are.
 *  - So is a short frame of whole records, as pmux writes: it can be unpacked on its own.
 *  - perf's stream is one long frame, so its records go to a spool. One may straddle two pieces,
 *    and then it waits for its end.
 */
#include <errno.h>
#include <stdlib.h>
#include <zstd.h>

#include "perfdata/compress.h"
#include "perfdata/decompress.h"
#include "perfdata/walk.h"
#include "util/alloc.h"
#include "util/message.h"

/* Real recordings shrink up to about a hundredfold. */
#define MAX_RATIO	2000
#define ALWAYS_ALLOWED	(16 << 20)
#define SHORT_FRAME	(512 << 10)

struct decompressor {
	struct pmux_perf_file *file;
	const struct pmux_stored_part *part;
	ZSTD_DStream *stream;
	u64 allowance;
	bool in_frame;			/* the last piece left a frame unfinished */
	bool spooled;			/* @block does not have all of that frame, or has more */
	u64 frame_start;		/* the offset of its first piece's record */
	size_t length;
	u8 block[SHORT_FRAME];
};

/* The whole records at the start of the block; overrun if what it has is not records. */
static struct pmux_bytes whole_records(const struct decompressor *decompressor)
{
	struct pmux_bytes rest = { .data = decompressor->block, .size = decompressor->length };
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record))
		if (record.trace.size || record.trace.overrun)
			return (struct pmux_bytes){ .data = decompressor->block, .overrun = true };
	return (struct pmux_bytes){
		.data = decompressor->block, .size = decompressor->length - rest.size,
		.overrun = rest.size > UINT16_MAX,
	};
}

static int spool_records(struct decompressor *decompressor)
{
	struct pmux_bytes records = whole_records(decompressor);
	struct pmux_perf_file *file = decompressor->file;
	int ret = pmux_spool_add(&file->spool, records, &file->unpacked);

	decompressor->length -= records.size;
	memmove(decompressor->block, records.data + records.size, decompressor->length);
	decompressor->spooled = true;
	return ret ?: records.overrun ? -EBADMSG : 0;
}

static void keep_in_place(struct decompressor *decompressor, u64 from, u64 to, u64 unpacked)
{
	struct pmux_range stored = { from - decompressor->part->range.offset, to - from };

	pmux_content_append(&decompressor->file->unpacked, decompressor->part->fd, stored, unpacked);
}

static int decompress_piece(struct decompressor *decompressor, struct pmux_bytes piece)
{
	ZSTD_inBuffer in = { .src = piece.data, .size = piece.size };
	ZSTD_outBuffer out = { .dst = decompressor->block, .size = sizeof(decompressor->block) };
	int ret = piece.overrun ? -EBADMSG : 0;

	while (!ret && (in.pos < in.size || out.pos == out.size)) {
		size_t wanted;

		out.pos = decompressor->length;
		wanted = ZSTD_decompressStream(decompressor->stream, &out, &in);
		if (ZSTD_isError(wanted))
			return -EBADMSG;
		if (__builtin_sub_overflow(decompressor->allowance, out.pos - decompressor->length,
					   &decompressor->allowance))
			return pmux_fail(E2BIG, "'%s' unpacks to more than the limit of %d times its size",
					 decompressor->file->name, MAX_RATIO);
		decompressor->in_frame = wanted;
		decompressor->length = out.pos;
		if (out.pos == out.size)
			ret = spool_records(decompressor);
	}
	return ret;
}

static int end_frame(struct decompressor *decompressor, u64 end)
{
	size_t length = decompressor->length;

	if (decompressor->spooled || !length || whole_records(decompressor).size != length ||
	    end - decompressor->frame_start > 2 * SHORT_FRAME)
		return spool_records(decompressor);
	keep_in_place(decompressor, decompressor->frame_start, end, length);
	decompressor->length = 0;
	return 0;
}

static int take_record(struct decompressor *decompressor, const struct pmux_walk *walk,
		       const struct pmux_perf_record *record)
{
	int ret;

	if (!pmux_record_is_compressed(record)) {
		ret = spool_records(decompressor);
		keep_in_place(decompressor, walk->record.offset, walk->rest.offset, 0);
		return ret;
	}
	if (!decompressor->in_frame) {
		decompressor->frame_start = walk->record.offset;
		decompressor->spooled = decompressor->length;
	}
	ret = decompress_piece(decompressor, pmux_compressed_piece(record));
	return ret || decompressor->in_frame ? ret : end_frame(decompressor, walk->rest.offset);
}

/* Damage ends a part, and what came before it is kept. */
static int decompress_part(struct decompressor *decompressor, struct pmux_walk walk)
{
	struct pmux_perf_record record;
	bool damaged;
	int ret = 0;

	while (!ret && pmux_walk_next(&walk, &record))
		ret = take_record(decompressor, &walk, &record);
	damaged = ret == -EBADMSG;
	if (!ret || damaged)
		ret = spool_records(decompressor);
	decompressor->file->truncated |= damaged || walk.rest.size || decompressor->length;
	decompressor->length = 0;
	decompressor->in_frame = false;
	ZSTD_DCtx_reset(decompressor->stream, ZSTD_reset_session_only);
	return ret == -EBADMSG ? 0 : ret;
}

/* perf compresses all that it takes from its rings, so a plain sample settles the question. */
static bool is_compressed(struct pmux_walk walk)
{
	struct pmux_perf_record record;

	while (pmux_walk_next(&walk, &record) && record.type != PERF_RECORD_SAMPLE)
		if (pmux_record_is_compressed(&record))
			return true;
	return false;
}

bool pmux_perf_file_is_compressed(const struct pmux_perf_file *file)
{
	struct pmux_content_view view = { .content = file->content };
	struct pmux_range records;
	bool found = false;

	for (size_t part = 0; !found && pmux_perf_file_part(file, part, &records); part++)
		found = is_compressed(pmux_walk_over(&view, records));
	pmux_content_view_free(&view);
	return found;
}

int pmux_perf_file_decompress(struct pmux_perf_file *file)
{
	struct decompressor *decompressor = pmux_calloc(1, sizeof(*decompressor));
	struct pmux_content_view view = { .content = file->content };
	struct pmux_range records;
	int ret;

	decompressor->file = file;
	decompressor->stream = ZSTD_createDStream();
	decompressor->allowance = ALWAYS_ALLOWED + MAX_RATIO * file->content->size;
	ret = decompressor->stream ? 0 : pmux_fail(ENOMEM, "out of memory");
	for (size_t part = 0; !ret && pmux_perf_file_part(file, part, &records); part++) {
		decompressor->part = &file->stored.parts[part];
		ret = decompress_part(decompressor, pmux_walk_over(&view, records));
	}
	ZSTD_freeDStream(decompressor->stream);
	free(decompressor);
	pmux_content_view_free(&view);
	file->unpacked.name = file->name;
	file->content = &file->unpacked;
	file->records = (struct pmux_range){ .size = file->unpacked.size };
	return ret;
}
