// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each extent is in order already. They are opened as time reaches their first
 * samples, so the heap holds about one cursor for each CPU.
 */
#include <stdlib.h>

#include "profile/cursor.h"
#include "profile/ordered.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/progress.h"

/* Bounds memory. Past it, which takes a file made to be awkward, the order is only rough. */
#define MOST_OPEN (4 * PMUX_MAX_CPUS)

struct stream {
	u64 time;
	const struct pmux_extent *extent;
	struct pmux_cursor *cursor;
};

struct pmux_ordered {
	struct pmux_recording *recording;
	struct stream *waiting, *heap;
	size_t waiting_count, next_waiting, open;
	struct pmux_non_sample *incidents;
	size_t next_incident;
	bool taken;			/* the first stream's sample has been given out */
	struct pmux_cursor **spare;	/* they keep the layouts that they have learned */
	size_t spare_count;
	struct pmux_progress progress;
	u64 bytes_done;
};

static bool is_before(const struct stream *a, const struct stream *b)
{
	return a->time != b->time ? a->time < b->time : a->extent < b->extent;
}

static int compare_streams(const void *left, const void *right)
{
	return is_before(right, left) - is_before(left, right);
}

static int compare_incidents(const void *left, const void *right)
{
	const struct pmux_non_sample *a = left, *b = right;

	return pmux_compare(a->origin.time, b->origin.time) ?: pmux_compare(a->type, b->type);
}

static void drop_pages(const struct pmux_recording *recording, const struct pmux_extent *extent)
{
	pmux_input_map_drop(&recording->file.store, extent->bytes.data,
			    extent->bytes.data + extent->bytes.size);
}

static void list_streams(struct pmux_ordered *timeline)
{
	const struct pmux_recording *recording = timeline->recording;
	struct pmux_cursor *cursor = pmux_cursor_new(recording);
	const u8 *dropped = recording->file.store.bytes.data;

	timeline->waiting_count = recording->extent_count;
	timeline->waiting = pmux_calloc(timeline->waiting_count, sizeof(*timeline->waiting));
	for (size_t i = 0; i < recording->extent_count; i++) {
		const struct pmux_extent *extent = &recording->extents[i];

		pmux_cursor_start(cursor, extent);
		pmux_cursor_next(cursor);
		timeline->waiting[i] = (struct stream){ cursor->sample.time, extent, NULL };
		pmux_input_map_advance(&recording->file.store, &dropped, extent->bytes.data);
	}
	pmux_cursor_free(cursor, NULL);
	qsort(timeline->waiting, timeline->waiting_count, sizeof(*timeline->waiting), compare_streams);
}

static void sink(struct pmux_ordered *timeline, struct stream stream)
{
	struct stream *heap = timeline->heap;
	size_t at = 0;

	for (size_t child = 1; child < timeline->open; at = child, child = 2 * child + 1) {
		child += child + 1 < timeline->open && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &stream))
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

static void close_stream(struct pmux_ordered *timeline, const struct stream *stream)
{
	timeline->spare[timeline->spare_count++] = stream->cursor;
	drop_pages(timeline->recording, stream->extent);
	timeline->bytes_done += stream->extent->bytes.size;
	pmux_progress_show(&timeline->progress, timeline->bytes_done);
}

static void open_stream(struct pmux_ordered *timeline, struct stream stream)
{
	size_t at = timeline->open;

	stream.cursor = timeline->spare_count ? timeline->spare[--timeline->spare_count] :
						pmux_cursor_new(timeline->recording);
	pmux_cursor_start(stream.cursor, stream.extent);
	if (!pmux_cursor_next(stream.cursor)) {
		close_stream(timeline, &stream);
		return;
	}
	for (; at && is_before(&stream, &timeline->heap[(at - 1) / 2]); at = (at - 1) / 2)
		timeline->heap[at] = timeline->heap[(at - 1) / 2];
	timeline->heap[at] = stream;
	timeline->open++;
}

/* The earliest sample not yet taken, or NULL. */
static struct pmux_sample *peek(struct pmux_ordered *timeline)
{
	while (timeline->next_waiting < timeline->waiting_count && timeline->open < MOST_OPEN &&
	       (!timeline->open ||
		is_before(&timeline->waiting[timeline->next_waiting], timeline->heap)))
		open_stream(timeline, timeline->waiting[timeline->next_waiting++]);
	return timeline->open ? &timeline->heap->cursor->sample : NULL;
}

static void advance(struct pmux_ordered *timeline)
{
	struct stream first = *timeline->heap;

	if (pmux_cursor_next(first.cursor)) {
		first.time = first.cursor->sample.time;
	} else {
		close_stream(timeline, &first);
		first = timeline->heap[--timeline->open];
	}
	sink(timeline, first);
}

/* A loss may have been of any thread's samples, so only exits go by the task. */
static bool passes(const struct pmux_recording *recording, const struct pmux_non_sample *incident)
{
	const struct pmux_perf_origin *origin = &incident->origin;
	const struct pmux_filter *filter = &recording->filter;
	const struct pmux_task *task;

	if (filter->by_time && (origin->time < filter->first_time || origin->time > filter->last_time))
		return false;
	if (filter->by_cpu && origin->cpu >= 0 && !pmux_cpus_has(&filter->cpus, origin->cpu))
		return false;
	if (incident->type != PERF_RECORD_EXIT)
		return true;
	task = pmux_threads_find(&recording->tasks, origin->tid, origin->time);
	return (task ?: &recording->tasks.nobody)->selected &&
	       pmux_id_list_has(&filter->pids, origin->pid) &&
	       pmux_id_list_has(&filter->tids, origin->tid);
}

struct pmux_ordered_record pmux_ordered_next(struct pmux_ordered *timeline)
{
	const struct pmux_recording *recording = timeline->recording;
	const struct pmux_sample *sample;

	if (timeline->taken)
		advance(timeline);
	timeline->taken = false;
	sample = peek(timeline);
	while (timeline->next_incident < recording->incident_count) {
		const struct pmux_non_sample *incident = &timeline->incidents[timeline->next_incident];

		if (sample && incident->origin.time >= sample->time)
			break;
		timeline->next_incident++;
		if (passes(recording, incident))
			return (struct pmux_ordered_record){ .incident = incident };
	}
	timeline->taken = sample;
	return (struct pmux_ordered_record){ .sample = sample };
}

struct pmux_ordered *pmux_ordered_open(struct pmux_recording *recording, bool shows_progress)
{
	struct pmux_ordered *timeline = pmux_calloc(1, sizeof(*timeline));

	timeline->recording = recording;
	timeline->heap = pmux_calloc(MOST_OPEN, sizeof(*timeline->heap));
	timeline->spare = pmux_calloc(MOST_OPEN, sizeof(*timeline->spare));
	timeline->incidents = pmux_calloc(recording->incident_count, sizeof(*timeline->incidents));
	for (size_t i = 0; i < recording->incident_count; i++)
		timeline->incidents[i] = recording->incidents[i];
	qsort(timeline->incidents, recording->incident_count, sizeof(*timeline->incidents),
	      compare_incidents);
	recording->facts.decoded = (struct pmux_decoded){};
	list_streams(timeline);
	if (shows_progress)
		pmux_progress_start(&timeline->progress, "writing", recording->file.store.bytes.size);
	return timeline;
}

void pmux_ordered_close(struct pmux_ordered *timeline)
{
	while (timeline->open)
		close_stream(timeline, &timeline->heap[--timeline->open]);
	while (timeline->spare_count)
		pmux_cursor_free(timeline->spare[--timeline->spare_count],
				 &timeline->recording->facts.decoded);
	pmux_progress_end(&timeline->progress);
	free(timeline->incidents);
	free(timeline->waiting);
	free(timeline->spare);
	free(timeline->heap);
	free(timeline);
}
