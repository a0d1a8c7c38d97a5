/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording's bytes, by offset, wherever and however they are stored. Each reader has a view,
 * which holds a small piece of them, so neither memory nor address space grows with the file.
 */
#ifndef PMUX_PERFDATA_CONTENT_H
#define PMUX_PERFDATA_CONTENT_H

#include "util/buffer.h"
#include "util/bytes.h"

/* What a view reads at once. It stays in a core's own cache while it is decoded. */
#define PMUX_PIECE_BYTES (128 << 10)

struct pmux_range {
	u64 offset, size;
};

/* The first @size bytes of @range, or all that it has. */
static inline struct pmux_range pmux_range_take(struct pmux_range *range, u64 size)
{
	struct pmux_range taken = { range->offset, MIN(size, range->size) };

	range->offset += taken.size;
	range->size -= taken.size;
	return taken;
}

static inline u64 pmux_range_end(struct pmux_range range)
{
	return range.offset + range.size;
}

/* Some of the content, which is in one place in one file. */
struct pmux_content_segment {
	struct pmux_range range;	/* in the content */
	struct pmux_range stored;	/* in the file */
	int fd;
	bool packed;			/* as compressed records, which hold whole zstd frames */
};

struct pmux_content {
	const char *name;
	struct pmux_content_segment *segments;
	size_t nr_segments;
	u64 size;
};

/* Add bytes at the end. @unpacked is their number if they are packed, and otherwise 0. */
void pmux_content_append(struct pmux_content *content, int fd, struct pmux_range stored,
			 u64 unpacked);

/* Set @content, and leave the rest zeroed. */
struct pmux_content_view {
	const struct pmux_content *content;
	u64 until;			/* all up to here will be wanted, so it may read ahead */
	u64 offset;			/* of @held */
	struct pmux_buffer held;
	const struct pmux_content_segment *segment;	/* that @unpacked is of */
	struct pmux_buffer unpacked;
};

/*
 * The bytes of @range, which must lie in the content. They last until the next call. If the file
 * no longer has them, the program says so and ends.
 */
struct pmux_bytes pmux_content_get(struct pmux_content_view *view, struct pmux_range range);
void pmux_content_view_free(struct pmux_content_view *view);

#endif
