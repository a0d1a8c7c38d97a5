// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "perfdata/compress.h"
#include "perfdata/content.h"
#include "util/alloc.h"
#include "util/message.h"

void pmux_content_append(struct pmux_content *content, int fd, struct pmux_range stored,
			 u64 unpacked)
{
	struct pmux_content_segment *last =
		content->nr_segments ? &content->segments[content->nr_segments - 1] : NULL;
	u64 size = unpacked ?: stored.size;

	if (last && !last->packed && !unpacked && last->fd == fd &&
	    pmux_range_end(last->stored) == stored.offset) {
		last->range.size += size;
		last->stored.size += size;
	} else if (size) {
		*pmux_array_push(content->segments, content->nr_segments) =
			(struct pmux_content_segment){
				.range = { content->size, size }, .stored = stored, .fd = fd,
				.packed = unpacked,
			};
	}
	content->size += size;
}

/* Of the threads that come here, one speaks. */
static void give_up(const struct pmux_content *content, const char *what)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&first);
	pmux_error("'%s' %s while it was being read; run the command again", content->name, what);
	exit(EXIT_FAILURE);
}

static void read_stored(const struct pmux_content *content, int fd, struct pmux_range stored,
			char *to)
{
	while (stored.size) {
		ssize_t size = TEMP_FAILURE_RETRY(pread(fd, to, stored.size, stored.offset));

		if (size <= 0)
			give_up(content, size ? pmux_format("failed (%s)", strerror(errno)) :
						"was cut short");
		to += pmux_range_take(&stored, size).size;
	}
}

static const char *unpack(struct pmux_content_view *view, const struct pmux_content_segment *segment)
{
	struct pmux_buffer stored = {};

	if (view->segment == segment)
		return view->unpacked.data;
	read_stored(view->content, segment->fd, segment->stored,
		    pmux_buffer_extend(&stored, segment->stored.size));
	view->segment = segment;
	view->unpacked.length = 0;
	if (!pmux_unpack_frames(pmux_buffer_bytes(&stored),
				pmux_buffer_extend(&view->unpacked, segment->range.size),
				segment->range.size))
		give_up(view->content, "changed");
	free(stored.data);
	return view->unpacked.data;
}

static int compare_with_segment(const void *key, const void *element)
{
	const struct pmux_content_segment *segment = element;
	u64 offset = *(const u64 *)key;

	return offset < segment->range.offset ? -1 : offset >= pmux_range_end(segment->range);
}

static void load(struct pmux_content_view *view, struct pmux_range range)
{
	const struct pmux_content *content = view->content;
	const struct pmux_content_segment *segment =
		bsearch(&range.offset, content->segments, content->nr_segments, sizeof(*segment),
			compare_with_segment);

	for (; range.size; segment++) {
		u64 skipped = range.offset - segment->range.offset;
		u64 size = pmux_range_take(&range, segment->range.size - skipped).size;
		char *to = pmux_buffer_extend(&view->held, size);

		if (segment->packed)
			memcpy(to, unpack(view, segment) + skipped, size);
		else
			read_stored(content, segment->fd,
				    (struct pmux_range){ segment->stored.offset + skipped, size }, to);
	}
}

/* Make @range the first that is held, and keep what is there of it already. */
static void move_to(struct pmux_content_view *view, struct pmux_range range)
{
	u64 end = MAX(pmux_range_end(range), MIN(view->until, range.offset + PMUX_PIECE_BYTES));
	u64 skipped = range.offset - view->offset;
	size_t kept = skipped < view->held.length ? view->held.length - skipped : 0;

	if (kept)
		memmove(view->held.data, view->held.data + skipped, kept);
	view->held.length = kept;
	view->offset = range.offset;
	load(view, (struct pmux_range){ range.offset + kept, end - range.offset - kept });
}

struct pmux_bytes pmux_content_get(struct pmux_content_view *view, struct pmux_range range)
{
	if (!range.size)
		return (struct pmux_bytes){ .data = (const u8 *)"" };
	assert(pmux_range_end(range) <= view->content->size);
	if (range.offset < view->offset || pmux_range_end(range) > view->offset + view->held.length)
		move_to(view, range);
	return (struct pmux_bytes){
		.data = (const u8 *)view->held.data + (range.offset - view->offset),
		.size = range.size,
	};
}

void pmux_content_view_free(struct pmux_content_view *view)
{
	free(view->held.data);
	free(view->unpacked.data);
}
