// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/for_each.h"
#include "tally/grid.h"
#include "util/alloc.h"

#define MOST_SLICES	160
#define MOST_THREADS	2000
/* Stands for the ids of all the threads, or processes, that are past that limit. */
#define OTHERS		BIT_ULL(32)

enum { KEY_EVENT, KEY_PID, KEY_TID, KEY_WORDS };
enum { SAMPLES, PERIOD, LAST_TIME, LAST_TASK, THREAD, VALUES };

static void init_sampled(struct pmux_grid *grid)
{
	grid->first = UINT64_MAX;
	pmux_hashmap_init(&grid->sampled, KEY_WORDS, VALUES);
}

static void *start_thread(void *context)
{
	struct pmux_grid *part = pmux_calloc(1, sizeof(*part));

	init_sampled(part);
	return part;
}

/* A thread goes by the name that it had last. */
static void add_values(u64 *values, const u64 *more)
{
	values[SAMPLES] += more[SAMPLES];
	values[PERIOD] += more[PERIOD];
	if (more[LAST_TIME] >= values[LAST_TIME]) {
		values[LAST_TIME] = more[LAST_TIME];
		values[LAST_TASK] = more[LAST_TASK];
	}
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	u64 key[] = { sample->event->index, (u32)sample->pid, (u32)sample->tid };
	struct pmux_grid *part = state;

	add_values(pmux_hashmap_values(&part->sampled,
				       pmux_hashmap_number(&part->sampled, key, KEY_WORDS)),
		   (u64[]){ 1, pmux_sample_period(sample), sample->time,
			    pmux_word_of(sample->task) });
	if (sample->timed) {
		part->first = MIN(part->first, sample->time);
		part->last = MAX(part->last, sample->time);
	}
}

static void finish_thread(void *context, void *state)
{
	struct pmux_grid *grid = context, *part = state;

	grid->first = MIN(grid->first, part->first);
	grid->last = MAX(grid->last, part->last);
	for (size_t i = 0; i < part->sampled.count; i++)
		add_values(pmux_hashmap_at(&grid->sampled, pmux_hashmap_key(&part->sampled, i)),
			   pmux_hashmap_values(&part->sampled, i));
	pmux_hashmap_free(&part->sampled);
	free(part);
}

/* A slice is 1, 2 or 5 times a power of ten, so that its edges are easy to read and to type. */
static void cut_slices(struct pmux_grid *grid)
{
	u64 span = grid->last - grid->first;

	grid->slice = 1;
	if (grid->first > grid->last)
		return;
	for (unsigned int step = 0; span / grid->slice >= MOST_SLICES; step++)
		grid->slice = step % 3 == 1 ? grid->slice / 2 * 5 : grid->slice * 2;
	grid->nr_slices = span / grid->slice + 1;
}

/* The busiest threads stand alone. A process that has one of them keeps all its samples. */
static void number_threads(struct pmux_grid *grid)
{
	size_t *order = pmux_tally_rank(&grid->sampled, SAMPLES);
	struct pmux_hashmap processes;

	pmux_hashmap_init(&processes, 1, 0);
	pmux_hashmap_init(&grid->threads, 2, VALUES);
	for (size_t i = 0; i < grid->sampled.count; i++) {
		const u64 *entry = pmux_hashmap_key(&grid->sampled, order[i]);
		u64 *values = pmux_hashmap_values(&grid->sampled, order[i]);
		u64 ids[] = { entry[KEY_PID], entry[KEY_TID] };

		if (grid->threads.count < MOST_THREADS) {
			pmux_hashmap_at(&processes, ids);
		} else if (!pmux_hashmap_find(&grid->threads, ids)) {
			ids[0] = pmux_hashmap_find(&processes, ids) ? ids[0] : OTHERS;
			ids[1] = OTHERS;
		}
		values[THREAD] = pmux_hashmap_number(&grid->threads, ids, 2);
		add_values(pmux_hashmap_values(&grid->threads, values[THREAD]), values);
	}
	pmux_hashmap_free(&processes);
	free(order);
}

static void sum_events(struct pmux_grid *grid)
{
	grid->events = pmux_calloc(grid->recording->file.events.count, sizeof(*grid->events));
	for (size_t i = 0; i < grid->sampled.count; i++) {
		struct pmux_grid_event *event = &grid->events[*pmux_hashmap_key(&grid->sampled, i)];
		const u64 *values = pmux_hashmap_values(&grid->sampled, i);

		grid->nr_sampled_events += !event->threads;
		event->samples += (double)values[SAMPLES];
		event->period += (double)values[PERIOD];
		event->threads++;
	}
}

void pmux_grid_survey(struct pmux_grid *grid, struct pmux_recording *recording)
{
	/* A sample may pass --symbol by a caller, so all that might are surveyed. */
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
		.filters_code = true,
	};

	*grid = (struct pmux_grid){ .recording = recording };
	init_sampled(grid);
	pmux_for_each_sample(recording, &ops, grid);
	cut_slices(grid);
	number_threads(grid);
	sum_events(grid);
}

void pmux_grid_free(struct pmux_grid *grid)
{
	pmux_hashmap_free(&grid->sampled);
	pmux_hashmap_free(&grid->threads);
	free(grid->events);
}

static u64 slice_of(const struct pmux_grid *grid, bool timed, u64 time)
{
	return timed && time >= grid->first && time <= grid->last ?
	       (time - grid->first) / grid->slice : grid->nr_slices;
}

/*
 * A third of the rows goes to all samples alike. A third goes by period, so that one long wait
 * among a million short ones is not left to chance. A third goes to all threads alike, so that a
 * quiet thread keeps all its samples.
 */
struct pmux_spot pmux_grid_spot(const struct pmux_grid *grid, const struct pmux_sample *sample,
				unsigned short seed[3])
{
	u64 key[] = { pmux_grid_event_of(sample), (u32)sample->pid, (u32)sample->tid };
	const struct pmux_grid_event *event = &grid->events[key[KEY_EVENT]];
	const u64 *values = pmux_hashmap_find(&grid->sampled, key);

	/* A window whose thread has no sample; or the file has changed, which is reported later. */
	if (!values)
		return (struct pmux_spot){ .cell = grid->nr_slices, .share = 1 };
	return (struct pmux_spot){
		.cell = values[THREAD] * (grid->nr_slices + 1) +
			slice_of(grid, sample->timed, sample->time),
		.share = (1 / event->samples +
			  (double)pmux_sample_period(sample) / MAX(event->period, 1) +
			  1 / (event->threads * (double)values[SAMPLES])) / 3,
		.luck = erand48(seed),
	};
}

/* How often samples were lost or throttled in each slice. */
static json_t *losses_json(const struct pmux_grid *grid)
{
	const struct pmux_recording *recording = grid->recording;
	u64 losses[MOST_SLICES + 1] = {};

	pmux_array_for_each(each, recording->non_samples, recording->nr_non_samples)
		if (each->type != PERF_RECORD_EXIT && each->type != PERF_RECORD_UNTHROTTLE)
			losses[slice_of(grid, each->origin.timed, each->origin.time)]++;
	return pmux_tally_column(losses, grid->nr_slices, 1);
}

static json_t *thread_json(const struct pmux_grid *grid, size_t number)
{
	const u64 *ids = pmux_hashmap_key(&grid->threads, number);
	const u64 *values = pmux_hashmap_values(&grid->threads, number);
	const struct pmux_task *task = pmux_pointer_of(values[LAST_TASK]);
	const struct pmux_task *leader = pmux_threads_find(&grid->recording->threads, (s32)ids[0],
							   values[LAST_TIME]);

	if (ids[0] == OTHERS)
		return json_pack("{ss,ss}", "name", "other processes",
				 "process", "other processes");
	return json_pack("{si,so*,so,so}", "pid", (s32)ids[0],
			 "tid", ids[1] == OTHERS ? NULL : json_integer((s32)ids[1]),
			 "name", pmux_json_text(ids[1] == OTHERS ? "other threads" :
						task->comm ?: PMUX_UNKNOWN),
			 "process", pmux_json_text((leader ?: task)->comm ?: PMUX_UNKNOWN));
}

json_t *pmux_grid_json(const struct pmux_grid *grid)
{
	u64 start = grid->nr_slices ? pmux_env_shown_time(&grid->recording->env, grid->first) : 0;
	json_t *threads = json_array();

	for (size_t i = 0; i < grid->threads.count; i++)
		json_array_append_new(threads, thread_json(grid, i));
	/* A double has too few digits for a time of day in nanoseconds, so that is a string. */
	return json_pack("{so,so,so,so,so,so}", "start", pmux_tally_column(&start, 1, 1),
			 "span", pmux_json_count(grid->nr_slices ? grid->last - grid->first : 0),
			 "slice", pmux_json_count(grid->slice),
			 "slices", pmux_json_count(grid->nr_slices),
			 "losses", losses_json(grid), "threads", threads);
}
