// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads take batches from the timeline in turn, make their text side by side,
 * and write it in the order in which they took them.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "profile/for_each.h"
#include "profile/ordered.h"
#include "report/quality.h"
#include "report/script.h"
#include "util/alloc.h"

/* More would only wait for the timeline and for the file. */
#define MAX_THREADS	8
#define BATCH_RECORDS	512
/* A batch ends once it has used half of this. The other half holds any one sample's arrays. */
#define ARRAY_BYTES	(512 << 10)

struct script {
	const struct pmux_recording *recording;
	const struct pmux_script_options *options;
	FILE *out;

	pthread_mutex_t reading;	/* guards these two */
	struct pmux_ordered *ordered;
	u64 batches_taken;

	pthread_mutex_t writing;	/* and these */
	pthread_cond_t written;
	u64 batches_written;
	int error;			/* the errno of the first write that failed */
};

struct worker {
	struct script *script;
	struct pmux_resolver *resolver;
	struct pmux_buffer lines;

	u64 number;			/* of the batch */
	size_t count;
	const struct pmux_non_sample *non_samples[BATCH_RECORDS];	/* NULL where there is a sample */
	struct pmux_sample samples[BATCH_RECORDS];
	size_t words_used;
	u64 arrays[ARRAY_BYTES / sizeof(u64)];
};

/* The timeline drops the file's pages behind it, and reuses its counts. */
static const void *keep(struct worker *worker, const void *array, size_t count, size_t size)
{
	u64 *copy = worker->arrays + worker->words_used;

	worker->words_used += count * size / sizeof(u64);
	return count ? memcpy(copy, array, count * size) : NULL;
}

static void keep_sample(struct worker *worker, const struct pmux_sample *sample)
{
	struct pmux_sample *copy = &worker->samples[worker->count];

	*copy = *sample;
	copy->chain = keep(worker, sample->chain, sample->chain_length, sizeof(u64));
	copy->branches = keep(worker, sample->branches, sample->nr_branches,
			      sizeof(struct pmux_perf_branch));
	copy->counts = keep(worker, sample->counts, sample->nr_counts, sizeof(*sample->counts));
}

static bool take_batch(struct worker *worker)
{
	struct script *script = worker->script;

	worker->count = 0;
	worker->words_used = 0;
	pthread_mutex_lock(&script->reading);
	while (worker->count < BATCH_RECORDS && worker->words_used < ARRAY_SIZE(worker->arrays) / 2) {
		struct pmux_ordered_record record = pmux_ordered_next(script->ordered);

		if (record.sample)
			keep_sample(worker, record.sample);
		else if (!record.non_sample)
			break;
		worker->non_samples[worker->count++] = record.non_sample;
	}
	worker->number = script->batches_taken;
	script->batches_taken += worker->count > 0;
	pthread_mutex_unlock(&script->reading);
	return worker->count;
}

static void format_sample(struct worker *worker, const struct pmux_sample *sample)
{
	const struct pmux_script_options *options = worker->script->options;

	if (options->format == PMUX_FORMAT_TEXT)
		pmux_script_text(&worker->lines, options, worker->resolver, sample);
	else if (options->format == PMUX_FORMAT_CSV)
		pmux_script_csv(&worker->lines, worker->resolver, sample);
	else
		pmux_script_json(&worker->lines, worker->resolver, sample);
}

static void format_batch(struct worker *worker)
{
	const struct script *script = worker->script;
	bool passed[BATCH_RECORDS] = {};

	for (size_t i = 0; i < worker->count; i++) {
		passed[i] = !worker->non_samples[i] &&
			    pmux_resolve_sample(worker->resolver, &worker->samples[i]);
		if (!passed[i])
			worker->samples[i].map = NULL;
	}
	if (script->options->format == PMUX_FORMAT_TEXT)
		pmux_script_text_prefetch(script->options->fields, worker->resolver, worker->samples,
					  worker->count);
	for (size_t i = 0; i < worker->count; i++) {
		if (worker->non_samples[i])
			pmux_script_non_sample(&worker->lines, script->options, script->recording,
					       worker->non_samples[i]);
		else if (passed[i])
			format_sample(worker, &worker->samples[i]);
	}
}

static void write_batch(struct worker *worker)
{
	struct script *script = worker->script;

	pthread_mutex_lock(&script->writing);
	while (script->batches_written != worker->number)
		pthread_cond_wait(&script->written, &script->writing);
	pmux_buffer_flush(&worker->lines, script->out);
	if (ferror(script->out))
		script->error = script->error ?: errno;
	script->batches_written++;
	pthread_cond_broadcast(&script->written);
	pthread_mutex_unlock(&script->writing);
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	while (take_batch(worker)) {
		format_batch(worker);
		write_batch(worker);
		if (ferror(worker->script->out))
			break;
	}
	return NULL;
}

void pmux_script(struct pmux_recording *recording, const struct pmux_script_options *options,
		 FILE *out)
{
	size_t count = MIN(pmux_for_each_nr_threads(recording), MAX_THREADS);
	struct worker *workers = pmux_calloc(count, sizeof(*workers));
	/* A terminal, or a pager behind a pipe, would have progress among the samples. */
	bool to_file = !isatty(fileno(out)) && ftello(out) >= 0;
	struct script script = {
		.recording = recording,
		.options = options,
		.out = out,
		.reading = PTHREAD_MUTEX_INITIALIZER,
		.ordered = pmux_ordered_open(recording, to_file),
		.writing = PTHREAD_MUTEX_INITIALIZER,
		.written = PTHREAD_COND_INITIALIZER,
	};

	if (options->format == PMUX_FORMAT_CSV)
		fputs(pmux_script_csv_header, out);
	for (size_t i = 0; i < count; i++) {
		workers[i].script = &script;
		workers[i].resolver = pmux_resolver_new(recording);
	}
	pmux_run_threads(work, workers, count, sizeof(*workers));
	pmux_ordered_close(script.ordered);
	for (size_t i = 0; i < count; i++) {
		pmux_resolver_free(workers[i].resolver);
		free(workers[i].lines.data);
	}
	free(workers);
	fflush(out);
	pmux_quality_warn(recording);
	errno = script.error ?: errno;
}
