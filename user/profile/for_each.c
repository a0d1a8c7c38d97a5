// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/cursor.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/progress.h"

/* What a thread takes at once, and the least that is worth a thread. */
#define SHARE_BYTES (1 << 20)

struct pass {
	struct pmux_recording *recording;
	const struct pmux_sample_ops *ops;
	void *context;
	pthread_mutex_t lock;
	size_t next_extent;
	u64 bytes_taken;
	struct pmux_progress progress;
};

struct worker {
	struct pass *pass;
	void *state;
	struct pmux_resolver *resolver;
	struct pmux_cursor *cursor;
};

/* Claim the extents from *@first to just before *@end. */
static bool take_share(struct pass *pass, size_t *first, size_t *end)
{
	const struct pmux_recording *recording = pass->recording;
	u64 bytes = 0;

	if (pass->ops->done && pass->ops->done(pass->context))
		return false;
	pthread_mutex_lock(&pass->lock);
	pmux_progress_show(&pass->progress, pass->bytes_taken);
	*first = pass->next_extent;
	while (pass->next_extent < recording->nr_extents && bytes < SHARE_BYTES)
		bytes += recording->extents[pass->next_extent++].range.size;
	*end = pass->next_extent;
	pass->bytes_taken += bytes;
	pthread_mutex_unlock(&pass->lock);
	return *first < *end;
}

static void process_extent(struct worker *worker, const struct pmux_extent *extent)
{
	const struct pmux_recording *recording = worker->pass->recording;
	const struct pmux_sample_ops ops = *worker->pass->ops;
	bool anonymous = ops.anonymous && !recording->filter.active;
	bool anywhere = ops.filters_code || !recording->filter.active;
	struct pmux_resolver *resolver = worker->resolver;
	struct pmux_cursor *cursor = worker->cursor;
	struct pmux_sample *sample = &cursor->sample;

	pmux_cursor_start(cursor, extent);
	for (;;) {
		if (ops.fast_path)
			ops.fast_path(worker->state, cursor);
		if (!pmux_cursor_next(cursor))
			return;
		if (anonymous || (anywhere ? pmux_resolve_sample_anywhere(resolver, sample) :
					     pmux_resolve_sample(resolver, sample)))
			ops.sample(worker->state, resolver, sample);
	}
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	const struct pmux_recording *recording = worker->pass->recording;
	size_t first, end;

	while (take_share(worker->pass, &first, &end)) {
		worker->cursor->view.until = pmux_range_end(recording->extents[end - 1].range);
		for (size_t i = first; i < end; i++)
			process_extent(worker, &recording->extents[i]);
	}
	if (worker->pass->ops->flush)
		worker->pass->ops->flush(worker->state);
	return NULL;
}

static u64 bytes_of_samples(const struct pmux_recording *recording)
{
	u64 bytes = 0;

	for (size_t i = 0; i < recording->nr_extents; i++)
		bytes += recording->extents[i].range.size;
	return bytes;
}

size_t pmux_for_each_nr_threads(const struct pmux_recording *recording)
{
	size_t shares = bytes_of_samples(recording) / SHARE_BYTES + 1;

	return MIN(recording->nr_workers, shares);
}

void pmux_run_threads(void *(*run)(void *), void *states, size_t count, size_t size)
{
	pthread_t *threads = pmux_calloc(count, sizeof(*threads));
	size_t made = 1;

	while (made < count &&
	       !pthread_create(&threads[made], NULL, run, (char *)states + made * size))
		made++;
	run(states);
	for (size_t i = made; i < count; i++)
		run((char *)states + i * size);
	while (--made)
		pthread_join(threads[made], NULL);
	free(threads);
}

void pmux_for_each_sample(struct pmux_recording *recording, const struct pmux_sample_ops *ops,
			  void *context)
{
	struct pass pass = { recording, ops, context, .lock = PTHREAD_MUTEX_INITIALIZER };
	size_t count = pmux_for_each_nr_threads(recording);
	struct worker *workers = pmux_calloc(count, sizeof(*workers));
	struct pmux_chain_counts chains = recording->env.decoded.chains;

	recording->env.decoded = (struct pmux_decoded){};
	pmux_progress_start(&pass.progress, "decoding", bytes_of_samples(recording));

	for (size_t i = 0; i < count; i++) {
		workers[i].pass = &pass;
		workers[i].state = ops->start(context);
		workers[i].resolver = pmux_resolver_new(recording);
		workers[i].cursor = pmux_cursor_new(recording);
		workers[i].cursor->windows = ops->windows;
	}
	pmux_run_threads(work, workers, count, sizeof(*workers));
	pmux_progress_end(&pass.progress);

	for (size_t i = 0; i < count; i++) {
		pmux_cursor_free(workers[i].cursor, &recording->env.decoded);
		pmux_resolver_free(workers[i].resolver);
		ops->finish(context, workers[i].state);
	}
	if (!recording->env.decoded.chains.all)
		recording->env.decoded.chains = chains;
	free(workers);
}

struct time_span {
	u64 first, last;
};

static void *span_start(void *context)
{
	struct time_span *time_span = pmux_calloc(1, sizeof(*time_span));

	time_span->first = UINT64_MAX;
	return time_span;
}

static void span_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct time_span *time_span = state;

	if (sample->timed) {
		time_span->first = MIN(time_span->first, sample->time);
		time_span->last = MAX(time_span->last, sample->time);
	}
}

static void span_finish(void *context, void *state)
{
	struct time_span *whole = context, *part = state;

	whole->first = MIN(whole->first, part->first);
	whole->last = MAX(whole->last, part->last);
	free(part);
}

bool pmux_samples_time_range(struct pmux_recording *recording, u64 *first, u64 *last)
{
	static const struct pmux_sample_ops ops = {
		.start = span_start, .sample = span_sample, .finish = span_finish,
		.anonymous = true,
	};
	struct time_span time_span = { .first = UINT64_MAX };

	pmux_for_each_sample(recording, &ops, &time_span);
	*first = time_span.first;
	*last = time_span.last;
	return time_span.first <= time_span.last;
}
