// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads take turns to read a batch of records in time order, format it in parallel,
 * and write the batches in the order in which they were read.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "profile/cursor.h"
#include "profile/for_each.h"
#include "profile/ordered.h"
#include "report/quality.h"
#include "report/script.h"
#include "report/script_fields.h"
#include "report/script_text.h"
#include "spe/dump.h"
#include "util/alloc.h"
#include "util/message.h"

/* More threads would only wait for their turn to read or to write. */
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

struct script_worker {
	struct script *script;
	struct pmux_resolver *resolver;
	struct pmux_buffer lines;

	u64 number;			/* of the batch */
	size_t count;
	const struct pmux_non_sample *non_samples[BATCH_RECORDS];	/* NULL for a sample */
	struct pmux_sample samples[BATCH_RECORDS];
	size_t words_used;
	u64 arrays[ARRAY_BYTES / sizeof(u64)];
};

static const char *non_sample_name(const struct pmux_non_sample *non_sample)
{
	switch (non_sample->type) {
	case PERF_RECORD_EXIT:
		return "exit";
	case PERF_RECORD_THROTTLE:
		return "throttle";
	case PERF_RECORD_UNTHROTTLE:
		return "unthrottle";
	case PERF_RECORD_AUX:
		return non_sample->value & PERF_AUX_FLAG_TRUNCATED ? "gap" :
		       non_sample->value & PERF_AUX_FLAG_PARTIAL ? "partial" : "collision";
	default:
		return "lost";
	}
}

static bool is_loss(const struct pmux_non_sample *non_sample)
{
	return non_sample->type == PERF_RECORD_LOST || non_sample->type == PERF_RECORD_LOST_SAMPLES;
}

static json_t *id_json(s32 id)
{
	return id < 0 ? NULL : json_integer(id);
}

static void add_non_sample_json(struct pmux_buffer *out, const struct pmux_non_sample *non_sample,
				const char *comm)
{
	const struct pmux_perf_origin *origin = &non_sample->origin;
	json_t *json = json_pack("{ss so* so* so* so* so* so*}",
				 "incident", non_sample_name(non_sample),
				 "time", origin->timed ? pmux_json_count(origin->time) : NULL,
				 "cpu", id_json(origin->cpu), "pid", id_json(origin->pid),
				 "tid", id_json(origin->tid), "comm", pmux_json_text(comm),
				 "lost", is_loss(non_sample) ?
					 pmux_json_count(non_sample->value) : NULL);
	char *text = json_dumps(json, JSON_COMPACT);

	pmux_buffer_puts(out, text);
	pmux_buffer_putc(out, '\n');
	free(text);
	json_decref(json);
}

static bool shows_any_chains(const struct pmux_script_options *options,
			     const struct pmux_perf_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (pmux_script_shows_chains(options, events->list[i]))
			return true;
	return false;
}

/* Among call chains it is a comment, or stackcollapse-perf.pl would take it for a sample. */
static void add_non_sample_text(struct pmux_buffer *out, const struct pmux_script_options *options,
				const struct pmux_recording *recording,
				const struct pmux_non_sample *non_sample, const char *comm)
{
	if (shows_any_chains(options, &recording->file.events))
		pmux_buffer_puts(out, "# ");
	pmux_script_text_origin(out, options->fields, comm, &non_sample->origin);
	pmux_buffer_puts(out, "*** ");
	pmux_buffer_puts(out, non_sample_name(non_sample));
	if (is_loss(non_sample)) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_decimal(out, non_sample->value);
	}
	pmux_buffer_putc(out, '\n');
}

static void add_non_sample(struct pmux_buffer *out, const struct pmux_script_options *options,
			    const struct pmux_recording *recording,
			    const struct pmux_non_sample *non_sample)
{
	const struct pmux_task *task =
		pmux_threads_find(&recording->threads, non_sample->origin.tid,
				  non_sample->origin.time);
	struct pmux_non_sample shown = *non_sample;

	shown.origin.time = pmux_env_shown_time(&recording->env, shown.origin.time);
	if (options->format == PMUX_FORMAT_TEXT && (options->fields & PMUX_FIELD_INCIDENTS))
		add_non_sample_text(out, options, recording, &shown, task ? task->comm : NULL);
	else if (options->format == PMUX_FORMAT_JSON && options->incidents)
		add_non_sample_json(out, &shown, task ? task->comm : NULL);
}

/* Copy an array: pmux_ordered_next() reuses its memory. */
static const void *keep(struct script_worker *worker, const void *array, size_t count, size_t size)
{
	u64 *copy = worker->arrays + worker->words_used;

	worker->words_used += howmany(count * size, sizeof(u64));
	return count ? memcpy(copy, array, count * size) : NULL;
}

static void keep_sample(struct script_worker *worker, const struct pmux_sample *sample)
{
	struct pmux_sample *copy = &worker->samples[worker->count];
	size_t nr_registers = sample->user.registers ?
			      __builtin_popcountll(sample->event->attr.sample_regs_user) : 0;

	*copy = *sample;
	copy->chain = keep(worker, sample->chain, sample->chain_length, sizeof(u64));
	copy->branches = keep(worker, sample->branches, sample->nr_branches,
			      sizeof(struct pmux_perf_branch));
	copy->counts = keep(worker, sample->counts, sample->nr_counts, sizeof(*sample->counts));
	copy->user.registers = keep(worker, sample->user.registers, nr_registers, sizeof(u64));
	/* An empty copy of the stack is not the same as none. */
	if (sample->user.stack_size)
		copy->user.stack = keep(worker, sample->user.stack, sample->user.stack_size, 1);
}

static bool take_batch(struct script_worker *worker)
{
	struct script *script = worker->script;

	worker->count = 0;
	worker->words_used = 0;
	pthread_mutex_lock(&script->reading);
	while (worker->count < BATCH_RECORDS &&
	       worker->words_used < ARRAY_SIZE(worker->arrays) / 2) {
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

static void format_sample(struct script_worker *worker, const struct pmux_sample *sample)
{
	const struct pmux_script_options *options = worker->script->options;

	if (options->format == PMUX_FORMAT_TEXT)
		pmux_script_text(&worker->lines, options, worker->resolver, sample);
	else if (options->format == PMUX_FORMAT_CSV)
		pmux_script_csv(&worker->lines, worker->resolver, sample);
	else
		pmux_script_json(&worker->lines, worker->resolver, sample);
}

static void format_batch(struct script_worker *worker)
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
		pmux_script_text_prefetch(script->options->fields, worker->resolver,
					  worker->samples, worker->count);
	for (size_t i = 0; i < worker->count; i++) {
		if (worker->non_samples[i])
			add_non_sample(&worker->lines, script->options, script->recording,
				       worker->non_samples[i]);
		else if (passed[i])
			format_sample(worker, &worker->samples[i]);
	}
}

static void write_batch(struct script_worker *worker)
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
	struct script_worker *worker = argument;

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
	struct script_worker *workers = pmux_calloc(count, sizeof(*workers));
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

	for (size_t i = 0; i < count; i++) {
		workers[i].script = &script;
		workers[i].resolver = pmux_resolver_new(recording);
	}
	if (options->format == PMUX_FORMAT_CSV) {
		pmux_script_csv_header(&workers->lines, workers->resolver);
		pmux_buffer_flush(&workers->lines, out);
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

int pmux_script_dump(struct pmux_recording *recording, FILE *out)
{
	const struct pmux_filter *filter = &recording->filter;
	struct pmux_cursor *cursor;
	u64 first, last;

	if (!recording->spe_event)
		return pmux_fail(ENODATA,
				 "'%s' has no SPE packets; without -D, script prints its samples",
				 recording->file.name);
	cursor = pmux_cursor_new(recording);
	for (size_t i = 0; i < recording->nr_extents; i++) {
		const struct pmux_extent *extent = &recording->extents[i];

		if (!extent->spe ||
		    (filter->by_cpu && !pmux_cpus_has(&filter->cpus, (u32)extent->cpu)))
			continue;
		fprintf(out, ". ... ARM SPE data: size %#" PRIx64 " bytes", extent->range.size);
		if (extent->cpu >= 0)
			fprintf(out, ", CPU %d", extent->cpu);
		fputc('\n', out);
		pmux_cursor_start(cursor, extent);
		pmux_spe_dump(out, &cursor->decoder, cursor->sample.sources);
	}
	pmux_cursor_free(cursor, NULL);
	/* Any pass over the samples counts the damaged records. */
	pmux_samples_time_range(recording, &first, &last);
	fflush(out);
	pmux_quality_warn(recording);
	return 0;
}
