// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/cursor.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/progress.h"

/* What a thread takes at once, and the least that is worth a thread. */
#define SHARE_BYTES (1 << 20)

struct walk {
	struct pmux_recording *recording;
	const struct pmux_sample_ops *walker;
	void *context;
	pthread_mutex_t lock;
	size_t next_extent;
	u64 bytes_taken;
	struct pmux_progress progress;
};

struct worker {
	struct walk *walk;
	void *state;
	struct pmux_resolver *resolver;
	struct pmux_cursor *cursor;
};

/* Claim the extents from *@first to just before *@end. */
static bool take_share(struct walk *walk, size_t *first, size_t *end)
{
	const struct pmux_recording *recording = walk->recording;
	u64 bytes = 0;

	if (walk->walker->done && walk->walker->done(walk->context))
		return false;
	pthread_mutex_lock(&walk->lock);
	pmux_progress_show(&walk->progress, walk->bytes_taken);
	*first = walk->next_extent;
	while (walk->next_extent < recording->extent_count && bytes < SHARE_BYTES)
		bytes += recording->extents[walk->next_extent++].bytes.size;
	*end = walk->next_extent;
	walk->bytes_taken += bytes;
	pthread_mutex_unlock(&walk->lock);
	return *first < *end;
}

static void walk_extent(struct worker *worker, const struct pmux_extent *extent, const u8 **dropped)
{
	const struct pmux_recording *recording = worker->walk->recording;
	const struct pmux_sample_ops walker = *worker->walk->walker;
	bool anonymous = walker.anonymous && !recording->filter.active;
	bool anywhere = walker.filters_places || !recording->filter.active;
	struct pmux_resolver *resolver = worker->resolver;
	struct pmux_cursor *cursor = worker->cursor;
	struct pmux_sample *sample = &cursor->sample;

	pmux_cursor_start(cursor, extent);
	for (;;) {
		if (walker.skim)
			walker.skim(worker->state, cursor);
		if (!pmux_cursor_next(cursor))
			return;
		if (anonymous || (anywhere ? pmux_resolve_sample_anywhere(resolver, sample) :
					     pmux_resolve_sample(resolver, sample)))
			walker.sample(worker->state, resolver, sample);
		pmux_input_map_advance(&recording->file.store, dropped, pmux_cursor_position(cursor));
	}
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	const struct pmux_recording *recording = worker->walk->recording;
	size_t first, end;

	while (take_share(worker->walk, &first, &end)) {
		const u8 *dropped = recording->extents[first].bytes.data;

		for (size_t i = first; i < end; i++)
			walk_extent(worker, &recording->extents[i], &dropped);
		pmux_input_map_drop(&recording->file.store, dropped,
				    pmux_cursor_position(worker->cursor));
	}
	return NULL;
}

static u64 bytes_of_samples(const struct pmux_recording *recording)
{
	u64 bytes = 0;

	for (size_t i = 0; i < recording->extent_count; i++)
		bytes += recording->extents[i].bytes.size;
	return bytes;
}

size_t pmux_for_each_nr_threads(const struct pmux_recording *recording)
{
	size_t shares = bytes_of_samples(recording) / SHARE_BYTES + 1;

	return MIN(recording->threads, shares);
}

void pmux_run_threads(void *(*run)(void *), void *states, size_t count, size_t size)
{
	pthread_t *threads = pmux_calloc(count, sizeof(*threads));
	size_t made = 1;

	while (made < count &&
	       !pthread_create(&threads[made], NULL, run, (char *)states + made * size))
		made++;
	run(states);
	while (--made)
		pthread_join(threads[made], NULL);
	free(threads);
}

void pmux_for_each_sample(struct pmux_recording *recording, const struct pmux_sample_ops *walker, void *context)
{
	struct walk walk = { recording, walker, context, .lock = PTHREAD_MUTEX_INITIALIZER };
	size_t count = pmux_for_each_nr_threads(recording);
	struct worker *workers = pmux_calloc(count, sizeof(*workers));

	recording->facts.decoded = (struct pmux_decoded){};
	pmux_progress_start(&walk.progress, "decoding", bytes_of_samples(recording));

	for (size_t i = 0; i < count; i++) {
		workers[i].walk = &walk;
		workers[i].state = walker->start(context);
		workers[i].resolver = pmux_resolver_new(recording);
		workers[i].cursor = pmux_cursor_new(recording);
	}
	pmux_run_threads(work, workers, count, sizeof(*workers));
	pmux_progress_end(&walk.progress);

	for (size_t i = 0; i < count; i++) {
		pmux_cursor_free(workers[i].cursor, &recording->facts.decoded);
		pmux_resolver_free(workers[i].resolver);
		walker->finish(context, workers[i].state);
	}
	free(workers);
}

struct span {
	u64 first, last;
};

static void *span_start(void *context)
{
	struct span *span = pmux_calloc(1, sizeof(*span));

	span->first = UINT64_MAX;
	return span;
}

static void span_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct span *span = state;

	if (sample->timed) {
		span->first = MIN(span->first, sample->time);
		span->last = MAX(span->last, sample->time);
	}
}

static void span_finish(void *context, void *state)
{
	struct span *whole = context, *part = state;

	whole->first = MIN(whole->first, part->first);
	whole->last = MAX(whole->last, part->last);
	free(part);
}

bool pmux_samples_time_range(struct pmux_recording *recording, u64 *first, u64 *last)
{
	static const struct pmux_sample_ops walker = {
		.start = span_start, .sample = span_sample, .finish = span_finish, .anonymous = true,
	};
	struct span span = { .first = UINT64_MAX };

	pmux_for_each_sample(recording, &walker, &span);
	*first = span.first;
	*last = span.last;
	return span.first <= span.last;
}
