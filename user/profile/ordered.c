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
#define MAX_OPEN (4 * PMUX_MAX_CPUS)

struct stream {
	u64 time;
	const struct pmux_extent *extent;
	struct pmux_cursor *cursor;
};

struct pmux_ordered {
	struct pmux_recording *recording;
	struct stream *waiting, *heap;
	size_t nr_waiting, next_waiting, open;
	struct pmux_non_sample *non_samples;
	size_t next_non_sample;
	bool taken;			/* the first stream's sample has been given out */
	struct pmux_cursor **spare;	/* they keep the layouts that they have learned */
	size_t nr_spare;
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

static int compare_non_samples(const void *left, const void *right)
{
	const struct pmux_non_sample *a = left, *b = right;

	return pmux_compare(a->origin.time, b->origin.time) ?: pmux_compare(a->type, b->type);
}

static void list_streams(struct pmux_ordered *ordered)
{
	const struct pmux_recording *recording = ordered->recording;
	struct pmux_cursor *cursor = pmux_cursor_new(recording);

	ordered->nr_waiting = recording->nr_extents;
	ordered->waiting = pmux_calloc(ordered->nr_waiting, sizeof(*ordered->waiting));
	for (size_t i = 0; i < recording->nr_extents; i++) {
		const struct pmux_extent *extent = &recording->extents[i];

		pmux_cursor_start(cursor, extent);
		pmux_cursor_next(cursor);
		ordered->waiting[i] = (struct stream){ cursor->sample.time, extent, NULL };
	}
	pmux_cursor_free(cursor, NULL);
	qsort(ordered->waiting, ordered->nr_waiting, sizeof(*ordered->waiting), compare_streams);
}

static void sink(struct pmux_ordered *ordered, struct stream stream)
{
	struct stream *heap = ordered->heap;
	size_t at = 0;

	for (size_t child = 1; child < ordered->open; at = child, child = 2 * child + 1) {
		child += child + 1 < ordered->open && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &stream))
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

static void close_stream(struct pmux_ordered *ordered, const struct stream *stream)
{
	ordered->spare[ordered->nr_spare++] = stream->cursor;
	ordered->bytes_done += stream->extent->range.size;
	pmux_progress_show(&ordered->progress, ordered->bytes_done);
}

static void open_stream(struct pmux_ordered *ordered, struct stream stream)
{
	size_t at = ordered->open;

	stream.cursor = ordered->nr_spare ? ordered->spare[--ordered->nr_spare] :
						pmux_cursor_new(ordered->recording);
	pmux_cursor_start(stream.cursor, stream.extent);
	if (!pmux_cursor_next(stream.cursor)) {
		close_stream(ordered, &stream);
		return;
	}
	for (; at && is_before(&stream, &ordered->heap[(at - 1) / 2]); at = (at - 1) / 2)
		ordered->heap[at] = ordered->heap[(at - 1) / 2];
	ordered->heap[at] = stream;
	ordered->open++;
}

/* The earliest sample not yet taken, or NULL. */
static struct pmux_sample *peek(struct pmux_ordered *ordered)
{
	while (ordered->next_waiting < ordered->nr_waiting && ordered->open < MAX_OPEN &&
	       (!ordered->open ||
		is_before(&ordered->waiting[ordered->next_waiting], ordered->heap)))
		open_stream(ordered, ordered->waiting[ordered->next_waiting++]);
	return ordered->open ? &ordered->heap->cursor->sample : NULL;
}

static void advance(struct pmux_ordered *ordered)
{
	struct stream first = *ordered->heap;

	if (pmux_cursor_next(first.cursor)) {
		first.time = first.cursor->sample.time;
		/* The host's own prefetcher cannot follow a stream for each of many CPUs. */
		__builtin_prefetch(pmux_cursor_position(first.cursor) + PMUX_SPE_LAYOUT_BYTES);
	} else {
		close_stream(ordered, &first);
		first = ordered->heap[--ordered->open];
	}
	sink(ordered, first);
}

/* A loss may have been of any thread's samples, so only exits go by the task. */
static bool passes(const struct pmux_recording *recording, const struct pmux_non_sample *non_sample)
{
	const struct pmux_perf_origin *origin = &non_sample->origin;
	const struct pmux_filter *filter = &recording->filter;
	const struct pmux_task *task;

	if (filter->by_time &&
	    (origin->time < filter->first_time || origin->time > filter->last_time))
		return false;
	if (filter->by_cpu && origin->cpu >= 0 && !pmux_cpus_has(&filter->cpus, origin->cpu))
		return false;
	if (non_sample->type != PERF_RECORD_EXIT)
		return true;
	task = pmux_threads_find(&recording->threads, origin->tid, origin->time);
	return (task ?: &recording->threads.nobody)->selected &&
	       pmux_id_list_has(&filter->pids, origin->pid) &&
	       pmux_id_list_has(&filter->tids, origin->tid);
}

struct pmux_ordered_record pmux_ordered_next(struct pmux_ordered *ordered)
{
	const struct pmux_recording *recording = ordered->recording;
	const struct pmux_sample *sample;

	if (ordered->taken)
		advance(ordered);
	ordered->taken = false;
	sample = peek(ordered);
	while (ordered->next_non_sample < recording->nr_non_samples) {
		const struct pmux_non_sample *non_sample =
			&ordered->non_samples[ordered->next_non_sample];

		if (sample && non_sample->origin.time >= sample->time)
			break;
		ordered->next_non_sample++;
		if (passes(recording, non_sample))
			return (struct pmux_ordered_record){ .non_sample = non_sample };
	}
	ordered->taken = sample;
	return (struct pmux_ordered_record){ .sample = sample };
}

struct pmux_ordered *pmux_ordered_open(struct pmux_recording *recording, bool shows_progress)
{
	struct pmux_ordered *ordered = pmux_calloc(1, sizeof(*ordered));

	ordered->recording = recording;
	ordered->heap = pmux_calloc(MAX_OPEN, sizeof(*ordered->heap));
	ordered->spare = pmux_calloc(MAX_OPEN, sizeof(*ordered->spare));
	ordered->non_samples =
		pmux_calloc(recording->nr_non_samples, sizeof(*ordered->non_samples));
	for (size_t i = 0; i < recording->nr_non_samples; i++)
		ordered->non_samples[i] = recording->non_samples[i];
	qsort(ordered->non_samples, recording->nr_non_samples, sizeof(*ordered->non_samples),
	      compare_non_samples);
	recording->env.decoded = (struct pmux_decoded){};
	list_streams(ordered);
	if (shows_progress)
		pmux_progress_start(&ordered->progress, "writing", recording->file.content->size);
	return ordered;
}

void pmux_ordered_close(struct pmux_ordered *ordered)
{
	while (ordered->open)
		close_stream(ordered, &ordered->heap[--ordered->open]);
	while (ordered->nr_spare)
		pmux_cursor_free(ordered->spare[--ordered->nr_spare],
				 &ordered->recording->env.decoded);
	pmux_progress_end(&ordered->progress);
	free(ordered->non_samples);
	free(ordered->waiting);
	free(ordered->spare);
	free(ordered->heap);
	free(ordered);
}
