// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that precedes the records, and the records themselves, keep their offsets, so perf's index
 * of trace data stays right. What follows them moves, and the sections that lead there are mended.
 */
#include <errno.h>
#include <stdlib.h>

#include "perfdata/copy.h"
#include "perfdata/walk.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/message.h"

struct copy {
	struct pmux_content_view view;
	struct pmux_range *runs;	/* the whole records of each part */
	size_t nr_runs;
	struct pmux_range unread;	/* the first bytes that are no whole record */

	struct pmux_buffer frame;	/* the file without its records */
	u64 start, size;		/* of the records that were there */
	u64 growth;			/* modulo 2^64 */
};

static void add_run(struct copy *copy, struct pmux_range part)
{
	struct pmux_walk walk = pmux_walk_over(&copy->view, part);
	struct pmux_perf_record record;
	u64 size = 0;

	while (pmux_walk_next(&walk, &record) && !walk.trace_is_cut)
		size = walk.rest.offset - part.offset;
	*pmux_array_push(copy->runs, copy->nr_runs) = pmux_range_take(&part, size);
	copy->growth += size;
	if (!copy->unread.size)
		copy->unread = part;
}

/* Where the frame has the section that was at @offset in the file, or NULL. */
static char *section_at(const struct copy *copy, u64 offset)
{
	if (offset >= copy->start && offset - copy->start < copy->size)
		return NULL;
	offset -= offset >= copy->start ? copy->size : 0;
	if (offset > copy->frame.length ||
	    copy->frame.length - offset < sizeof(struct pmux_perf_section))
		return NULL;
	return copy->frame.data + offset;
}

static void move_section(const struct copy *copy, u64 at)
{
	char *stored = section_at(copy, at);
	struct pmux_perf_section section;

	if (!stored)
		return;
	memcpy(&section, stored, sizeof(section));
	if (section.offset >= copy->start + copy->size)
		section.offset += copy->growth;
	memcpy(stored, &section, sizeof(section));
}

static void move_features(const struct copy *copy, struct pmux_perf_header *header, bool merged)
{
	u64 from = copy->start + copy->size, to = from;

	for (unsigned int bit = 0; bit < PMUX_FEATURE_BITS && section_at(copy, from); bit++) {
		if (!(header->features[bit / 64] & BIT_ULL(bit % 64)))
			continue;
		if (merged && bit == PMUX_FEATURE_DIR_FORMAT) {
			header->features[bit / 64] &= ~BIT_ULL(bit % 64);
		} else {
			memmove(section_at(copy, to), section_at(copy, from),
				sizeof(struct pmux_perf_section));
			move_section(copy, to);
			to += sizeof(struct pmux_perf_section);
		}
		from += sizeof(struct pmux_perf_section);
	}
}

static void mend_frame(struct copy *copy, bool merged)
{
	struct pmux_perf_header header = {};
	size_t size;

	memcpy(&header, copy->frame.data, sizeof(struct pmux_perf_pipe_header));
	size = MIN(MIN(header.size, copy->start), sizeof(header));
	if (size == sizeof(struct pmux_perf_pipe_header))
		return;
	memcpy(&header, copy->frame.data, size);
	/* Each attr ends in the section of its ids. */
	for (u64 i = 1; header.attr_size && i <= header.attrs.size / header.attr_size &&
	     i <= PMUX_MAX_FILE_EVENTS; i++)
		move_section(copy, header.attrs.offset + i * header.attr_size -
				   sizeof(struct pmux_perf_section));
	move_features(copy, &header, merged);
	if (header.attrs.offset >= copy->start + copy->size)
		header.attrs.offset += copy->growth;
	if (header.data.size)
		header.data.size += copy->growth;
	memcpy(copy->frame.data, &header, size);
}

static void write_run(struct pmux_content_view *view, struct pmux_range run, FILE *out)
{
	while (run.size && !ferror(out)) {
		struct pmux_bytes piece = pmux_content_get(view, pmux_range_take(&run, PMUX_PIECE_BYTES));

		fwrite(piece.data, 1, piece.size, out);
	}
}

static void read_frame(struct copy *copy, const struct pmux_stored *stored)
{
	struct pmux_content_view view = { .content = &stored->content };
	struct pmux_range head = stored->parts[0].range;
	struct pmux_bytes bytes = pmux_content_get(&view, pmux_range_take(&head, copy->start));

	pmux_buffer_add(&copy->frame, bytes.data, bytes.size);
	pmux_range_take(&head, copy->size);
	bytes = pmux_content_get(&view, head);
	pmux_buffer_add(&copy->frame, bytes.data, bytes.size);
	pmux_content_view_free(&view);
}

int pmux_perf_file_copy(const struct pmux_perf_file *file, struct pmux_bytes added, FILE *out)
{
	struct pmux_range records = file->stored_records;
	bool merge = file->stored.nr_parts > 1;
	struct copy copy = {
		/* Each file of a directory is a zstd stream of its own, so they are merged unpacked. */
		.view.content = merge ? file->content : &file->stored.content,
		.start = records.offset,
		.size = records.size,
	};

	if (copy.start < sizeof(struct pmux_perf_pipe_header))
		return pmux_fail(EINVAL, "'%s' is damaged: it has no place for records", file->name);
	read_frame(&copy, &file->stored);
	if (!merge)
		add_run(&copy, records);
	for (size_t part = 0; merge && pmux_perf_file_part(file, part, &records); part++)
		add_run(&copy, records);
	copy.growth += added.size + copy.unread.size - copy.size;
	mend_frame(&copy, merge);

	fwrite(copy.frame.data, 1, copy.start, out);
	pmux_array_for_each(run, copy.runs, copy.nr_runs)
		write_run(&copy.view, *run, out);
	fwrite(added.data, 1, added.size, out);
	write_run(&copy.view, copy.unread, out);
	fwrite(copy.frame.data + copy.start, 1, copy.frame.length - copy.start, out);
	free(copy.frame.data);
	free(copy.runs);
	pmux_content_view_free(&copy.view);
	return 0;
}
