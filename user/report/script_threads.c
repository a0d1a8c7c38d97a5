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
#define MOST_THREADS	8
#define BATCH_MOMENTS	512
/* A batch ends once it has used half of this. The other half holds any one sample's arrays. */
#define ARRAY_BYTES	(512 << 10)

struct script {
	const struct pmux_recording *recording;
	const struct pmux_script_options *options;
	FILE *out;

	pthread_mutex_t reading;	/* guards these two */
	struct pmux_ordered *timeline;
	u64 batches_taken;

	pthread_mutex_t writing;	/* and these */
	pthread_cond_t written;
	u64 batches_written;
	int error;			/* the errno of the first write that failed */
};

struct scribe {
	struct script *script;
	struct pmux_resolver *resolver;
	struct pmux_buffer lines;

	u64 number;			/* of the batch */
	size_t count;
	const struct pmux_non_sample *incidents[BATCH_MOMENTS];	/* NULL where there is a sample */
	struct pmux_sample samples[BATCH_MOMENTS];
	size_t words_used;
	u64 arrays[ARRAY_BYTES / sizeof(u64)];
};

/* The timeline drops the file's pages behind it, and reuses its counts. */
static const void *keep(struct scribe *scribe, const void *array, size_t count, size_t size)
{
	u64 *copy = scribe->arrays + scribe->words_used;

	scribe->words_used += count * size / sizeof(u64);
	return count ? memcpy(copy, array, count * size) : NULL;
}

static void keep_sample(struct scribe *scribe, const struct pmux_sample *sample)
{
	struct pmux_sample *copy = &scribe->samples[scribe->count];

	*copy = *sample;
	copy->chain = keep(scribe, sample->chain, sample->chain_length, sizeof(u64));
	copy->branches = keep(scribe, sample->branches, sample->branch_count,
			      sizeof(struct pmux_perf_branch));
	copy->counts = keep(scribe, sample->counts, sample->count_count, sizeof(*sample->counts));
}

static bool take_batch(struct scribe *scribe)
{
	struct script *script = scribe->script;

	scribe->count = 0;
	scribe->words_used = 0;
	pthread_mutex_lock(&script->reading);
	while (scribe->count < BATCH_MOMENTS && scribe->words_used < ARRAY_SIZE(scribe->arrays) / 2) {
		struct pmux_ordered_record moment = pmux_ordered_next(script->timeline);

		if (moment.sample)
			keep_sample(scribe, moment.sample);
		else if (!moment.incident)
			break;
		scribe->incidents[scribe->count++] = moment.incident;
	}
	scribe->number = script->batches_taken;
	script->batches_taken += scribe->count > 0;
	pthread_mutex_unlock(&script->reading);
	return scribe->count;
}

static void format_sample(struct scribe *scribe, const struct pmux_sample *sample)
{
	const struct pmux_script_options *options = scribe->script->options;

	if (options->format == PMUX_FORMAT_TEXT)
		pmux_script_text(&scribe->lines, options, scribe->resolver, sample);
	else if (options->format == PMUX_FORMAT_CSV)
		pmux_script_csv(&scribe->lines, scribe->resolver, sample);
	else
		pmux_script_json(&scribe->lines, scribe->resolver, sample);
}

static void format_batch(struct scribe *scribe)
{
	const struct script *script = scribe->script;
	bool passed[BATCH_MOMENTS] = {};

	for (size_t i = 0; i < scribe->count; i++) {
		passed[i] = !scribe->incidents[i] &&
			    pmux_resolve_sample(scribe->resolver, &scribe->samples[i]);
		if (!passed[i])
			scribe->samples[i].image = NULL;
	}
	if (script->options->format == PMUX_FORMAT_TEXT)
		pmux_script_text_prefetch(script->options->fields, scribe->resolver, scribe->samples,
					  scribe->count);
	for (size_t i = 0; i < scribe->count; i++) {
		if (scribe->incidents[i])
			pmux_script_non_sample(&scribe->lines, script->options, script->recording,
					       scribe->incidents[i]);
		else if (passed[i])
			format_sample(scribe, &scribe->samples[i]);
	}
}

static void write_batch(struct scribe *scribe)
{
	struct script *script = scribe->script;

	pthread_mutex_lock(&script->writing);
	while (script->batches_written != scribe->number)
		pthread_cond_wait(&script->written, &script->writing);
	pmux_buffer_flush(&scribe->lines, script->out);
	if (ferror(script->out))
		script->error = script->error ?: errno;
	script->batches_written++;
	pthread_cond_broadcast(&script->written);
	pthread_mutex_unlock(&script->writing);
}

static void *work(void *argument)
{
	struct scribe *scribe = argument;

	while (take_batch(scribe)) {
		format_batch(scribe);
		write_batch(scribe);
		if (ferror(scribe->script->out))
			break;
	}
	return NULL;
}

void pmux_script(struct pmux_recording *recording, const struct pmux_script_options *options,
		 FILE *out)
{
	size_t count = MIN(pmux_for_each_nr_threads(recording), MOST_THREADS);
	struct scribe *scribes = pmux_calloc(count, sizeof(*scribes));
	/* A terminal, or a pager behind a pipe, would have progress among the samples. */
	bool to_file = !isatty(fileno(out)) && ftello(out) >= 0;
	struct script script = {
		.recording = recording,
		.options = options,
		.out = out,
		.reading = PTHREAD_MUTEX_INITIALIZER,
		.timeline = pmux_ordered_open(recording, to_file),
		.writing = PTHREAD_MUTEX_INITIALIZER,
		.written = PTHREAD_COND_INITIALIZER,
	};

	if (options->format == PMUX_FORMAT_CSV)
		fputs(pmux_script_csv_header, out);
	for (size_t i = 0; i < count; i++) {
		scribes[i].script = &script;
		scribes[i].resolver = pmux_resolver_new(recording);
	}
	pmux_run_threads(work, scribes, count, sizeof(*scribes));
	pmux_ordered_close(script.timeline);
	for (size_t i = 0; i < count; i++) {
		pmux_resolver_free(scribes[i].resolver);
		free(scribes[i].lines.data);
	}
	free(scribes);
	fflush(out);
	pmux_quality_warn(recording);
	errno = script.error ?: errno;
}
