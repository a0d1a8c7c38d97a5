// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each extent is in order already. They are opened as time reaches their first
 * samples, so the heap holds about one cursor for each CPU.
 */
#include <stdlib.h>

#include "analysis/cursor.h"
#include "analysis/progress.h"
#include "analysis/timeline.h"
#include "util/alloc.h"
#include "util/compare.h"

/* Bounds memory. Past it, which takes a file made to be awkward, the order is only rough. */
#define MOST_OPEN (4 * PMUX_MAX_CPUS)

struct stream {
	u64 time;
	const struct pmux_extent *extent;
	struct pmux_cursor *cursor;
};

struct merge {
	struct pmux_recording *recording;
	struct stream *waiting, *heap;
	size_t waiting_count, next_waiting, open;
	struct pmux_incident *incidents;
	size_t next_incident;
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
	const struct pmux_incident *a = left, *b = right;

	return pmux_compare(a->origin.time, b->origin.time) ?: pmux_compare(a->type, b->type);
}

static void drop_pages(const struct pmux_recording *recording, const struct pmux_extent *extent)
{
	pmux_store_drop(&recording->file.store, extent->bytes.data,
			extent->bytes.data + extent->bytes.size);
}

static void list_streams(struct merge *merge)
{
	const struct pmux_recording *recording = merge->recording;
	struct pmux_cursor *cursor = pmux_cursor_new(recording);
	const u8 *dropped = recording->file.store.bytes.data;

	merge->waiting_count = recording->extent_count;
	merge->waiting = pmux_calloc(merge->waiting_count, sizeof(*merge->waiting));
	for (size_t i = 0; i < recording->extent_count; i++) {
		const struct pmux_extent *extent = &recording->extents[i];

		pmux_cursor_start(cursor, extent);
		pmux_cursor_next(cursor);
		merge->waiting[i] = (struct stream){ cursor->sample.time, extent, NULL };
		pmux_store_advance(&recording->file.store, &dropped, extent->bytes.data);
	}
	pmux_cursor_free(cursor, NULL);
	qsort(merge->waiting, merge->waiting_count, sizeof(*merge->waiting), compare_streams);
}

static void sink(struct merge *merge, struct stream stream)
{
	struct stream *heap = merge->heap;
	size_t at = 0;

	for (size_t child = 1; child < merge->open; at = child, child = 2 * child + 1) {
		child += child + 1 < merge->open && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &stream))
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

static void close_stream(struct merge *merge, const struct stream *stream)
{
	pmux_cursor_free(stream->cursor, &merge->recording->facts.decoded);
	drop_pages(merge->recording, stream->extent);
	merge->bytes_done += stream->extent->bytes.size;
	pmux_progress_show(&merge->progress, merge->bytes_done);
}

static void open_stream(struct merge *merge, struct stream stream)
{
	size_t at = merge->open;

	stream.cursor = pmux_cursor_new(merge->recording);
	pmux_cursor_start(stream.cursor, stream.extent);
	if (!pmux_cursor_next(stream.cursor)) {
		close_stream(merge, &stream);
		return;
	}
	for (; at && is_before(&stream, &merge->heap[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap[at] = merge->heap[(at - 1) / 2];
	merge->heap[at] = stream;
	merge->open++;
}

/* The earliest sample not yet taken, or NULL. */
static struct pmux_sample *peek(struct merge *merge)
{
	while (merge->next_waiting < merge->waiting_count && merge->open < MOST_OPEN &&
	       (!merge->open || is_before(&merge->waiting[merge->next_waiting], merge->heap)))
		open_stream(merge, merge->waiting[merge->next_waiting++]);
	return merge->open ? &merge->heap->cursor->sample : NULL;
}

static void advance(struct merge *merge)
{
	struct stream first = *merge->heap;

	if (pmux_cursor_next(first.cursor)) {
		first.time = first.cursor->sample.time;
	} else {
		close_stream(merge, &first);
		first = merge->heap[--merge->open];
	}
	sink(merge, first);
}

/* A loss may have been of any thread's samples, so only exits go by the task. */
static bool passes(const struct pmux_recording *recording, const struct pmux_incident *incident)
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
	task = pmux_tasks_find(&recording->tasks, origin->tid, origin->time);
	return (task ?: &recording->tasks.nobody)->selected &&
	       pmux_id_list_has(&filter->pids, origin->pid) &&
	       pmux_id_list_has(&filter->tids, origin->tid);
}

static void run(struct merge *merge, struct pmux_resolver *resolver,
		const struct pmux_timeline_reader *reader, void *context)
{
	const struct pmux_recording *recording = merge->recording;

	for (bool more = true; more;) {
		const struct pmux_incident *incident = &merge->incidents[merge->next_incident];
		struct pmux_sample *sample = peek(merge);

		if (merge->next_incident < recording->incident_count &&
		    (!sample || incident->origin.time < sample->time)) {
			merge->next_incident++;
			more = !passes(recording, incident) || reader->incident(context, incident);
		} else if (sample) {
			more = !pmux_resolve_sample(resolver, sample) || reader->sample(context, sample);
			advance(merge);
		} else {
			more = false;
		}
	}
}

void pmux_timeline_read(struct pmux_recording *recording, struct pmux_resolver *resolver,
			const struct pmux_timeline_reader *reader, void *context)
{
	struct merge merge = {
		.recording = recording,
		.heap = pmux_calloc(MOST_OPEN, sizeof(*merge.heap)),
		.incidents = pmux_calloc(recording->incident_count, sizeof(*merge.incidents)),
	};

	for (size_t i = 0; i < recording->incident_count; i++)
		merge.incidents[i] = recording->incidents[i];
	qsort(merge.incidents, recording->incident_count, sizeof(*merge.incidents),
	      compare_incidents);
	recording->facts.decoded = (struct pmux_decoded){};
	list_streams(&merge);
	if (reader->shows_progress)
		pmux_progress_start(&merge.progress, "writing", recording->file.store.bytes.size);
	run(&merge, resolver, reader, context);
	while (merge.open)
		close_stream(&merge, &merge.heap[--merge.open]);
	pmux_progress_end(&merge.progress);
	free(merge.incidents);
	free(merge.waiting);
	free(merge.heap);
}
