// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "perfdata/decompress.h"
#include "perfdata/walk.h"
#include "profile/index.h"
#include "profile/recording.h"
#include "unwind/unwind.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/progress.h"

/* Small enough to share out among threads. */
#define MAX_RUN_BYTES		(256 << 10)
#define LOST_TO_BPF_FILTER	0x8000

struct scan {
	struct pmux_recording *recording;
	struct pmux_env *env;
	struct pmux_perf_file *file;
	struct pmux_walk walk;
	bool in_run;			/* the last extent is a run of samples that may grow */
	u64 run_time;			/* of its last sample */
	u64 latest;			/* the greatest time so far */
	u64 drain_time;			/* of the last AUX record */
	size_t round_start;		/* the first extent since FINISHED_ROUND */
	struct pmux_hashmap totals;	/* (id, thread) -> running total */
};

/* Where no event has times, the order of the file stands in for them. */
static u64 time_of(struct scan *scan, const struct pmux_perf_origin *origin)
{
	const struct pmux_perf_events *events = &scan->file->events;
	const struct perf_event_attr *last = &events->list[events->count - 1]->attr;
	u64 types = events->list[0]->attr.sample_type | last->sample_type;

	if (origin->timed)
		scan->latest = MAX(scan->latest, origin->time);
	else if (!(types & PERF_SAMPLE_TIME))
		scan->latest = scan->walk.record.offset - scan->file->records.offset;
	return origin->timed ? origin->time : scan->latest;
}

static void note_totals(struct scan *scan, struct pmux_perf_sample *sample)
{
	while (sample->group.size) {
		struct pmux_bytes member = pmux_take(&sample->group, 1, sample->group_stride);
		u64 key[] = { scan->recording->nr_extents - 1, pmux_word_at(member.data, 1),
			      pmux_counting_thread(&sample->origin) };
		bool known = !scan->env->is_part || pmux_hashmap_find(&scan->totals, key + 1);
		u64 *total = pmux_hashmap_at(&scan->totals, key + 1);

		/* How much of a part's first total came since the sample before is unknown. */
		if (!known)
			*total = pmux_word_at(member.data, 0);
		if (!pmux_hashmap_find(&scan->recording->totals_before, key))
			*pmux_hashmap_at(&scan->recording->totals_before, key) = *total;
		*total = pmux_word_at(member.data, 0);
	}
}

static void scan_sample(struct scan *scan, const struct pmux_perf_record *record)
{
	struct pmux_recording *recording = scan->recording;
	struct pmux_perf_sample sample;
	struct pmux_extent *run;
	u64 time;

	if (!pmux_perf_sample_parse(&scan->file->events, record->body, &sample)) {
		scan->env->seen[PMUX_LOSS_MALFORMED_RECORDS]++;
		return;
	}
	sample.origin.event->samples += !pmux_perf_event_has_windows(sample.origin.event);
	scan->env->seen[PMUX_LOSS_USER_STACKS] += sample.user.stack_size &&
		!pmux_can_unwind(pmux_arch_find(scan->file->arch), sample.origin.event, &sample.user);
	time = time_of(scan, &sample.origin);
	if (!scan->in_run || time < scan->run_time)
		*pmux_array_push(recording->extents, recording->nr_extents) =
			(struct pmux_extent){ .range = scan->walk.record, .time = time };
	run = &recording->extents[recording->nr_extents - 1];
	run->range.size = pmux_range_end(scan->walk.record) - run->range.offset;
	scan->in_run = run->range.size < MAX_RUN_BYTES;
	scan->run_time = time;
	note_totals(scan, &sample);
}

static void scan_trace(struct scan *scan, const struct pmux_perf_record *record)
{
	struct pmux_recording *recording = scan->recording;
	struct pmux_perf_auxtrace trace;

	scan->in_run = false;
	scan->file->truncated |= scan->walk.trace_is_cut;
	if (pmux_perf_record_unpack(record, &trace).overrun)
		scan->env->seen[PMUX_LOSS_MALFORMED_RECORDS]++;
	else if (scan->env->trace_type != PMUX_PERF_AUXTRACE_SPE)
		scan->env->seen[PMUX_LOSS_OTHER_TRACE_BYTES] += scan->walk.trace.size;
	else if (scan->walk.trace.size)
		*pmux_array_push(recording->extents, recording->nr_extents) =
			(struct pmux_extent){
				.range = scan->walk.trace,
				.time = scan->env->ours ? scan->drain_time : 0,
				.cpu = trace.cpu,
				.tid = trace.tid,
				.spe = true,
			};
}

/* The mappings that a chunk of perf's needs may come anywhere in its round. */
static void finish_round(struct scan *scan)
{
	for (; scan->round_start < scan->recording->nr_extents; scan->round_start++) {
		struct pmux_extent *extent = &scan->recording->extents[scan->round_start];

		if (extent->spe && !extent->time)
			extent->time = scan->latest;
	}
}

static void count_losses(struct pmux_env *env, const struct pmux_non_sample *non_sample)
{
	const struct pmux_perf_event *event = non_sample->origin.event;

	if (non_sample->type == PERF_RECORD_LOST && event && pmux_perf_event_is_dummy(event)) {
		env->lost_on_dummy += non_sample->value;
	} else if (non_sample->type == PERF_RECORD_LOST) {
		env->seen[PMUX_LOSS_SAMPLES] += non_sample->value;
	} else if (non_sample->type == PERF_RECORD_LOST_SAMPLES) {
		env->lost_by_event += non_sample->value;
	} else if (non_sample->type == PERF_RECORD_THROTTLE) {
		env->seen[PMUX_LOSS_THROTTLES]++;
	} else if (non_sample->type == PERF_RECORD_AUX) {
		env->seen[PMUX_LOSS_SPE_GAPS] += !!(non_sample->value & PERF_AUX_FLAG_TRUNCATED);
		env->seen[PMUX_LOSS_SPE_PARTIAL_CHUNKS] +=
			!!(non_sample->value & PERF_AUX_FLAG_PARTIAL);
		env->seen[PMUX_LOSS_SPE_COLLIDED_CHUNKS] +=
			!!(non_sample->value & PERF_AUX_FLAG_COLLISION);
	}
}

static void scan_non_sample(struct scan *scan, const struct pmux_perf_record *record,
			    const struct pmux_perf_origin *origin)
{
	struct pmux_non_sample non_sample = { .origin = *origin, .type = record->type };
	struct pmux_recording *recording = scan->recording;
	struct pmux_bytes body = record->body;

	if (record->type == PERF_RECORD_EXIT) {
		non_sample.origin.pid = (u32)pmux_take_u64(&body);
		non_sample.origin.tid = pmux_take_u32(&body);
	} else if (record->type == PERF_RECORD_LOST) {
		non_sample.origin.event = pmux_perf_event_by_id(&scan->file->events,
								pmux_take_u64(&body));
		non_sample.value = pmux_take_u64(&body);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		if (record->misc & LOST_TO_BPF_FILTER)
			return;
		non_sample.value = pmux_take_u64(&body);
	} else if (record->type == PERF_RECORD_AUX) {
		pmux_take(&body, 2, sizeof(u64));
		non_sample.value = pmux_take_u64(&body) & (PERF_AUX_FLAG_TRUNCATED |
				 PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION);
		scan->drain_time = origin->time;
		if (!non_sample.value)
			return;
	}
	count_losses(scan->env, &non_sample);
	*pmux_array_push(recording->non_samples, recording->nr_non_samples) = non_sample;
}

static void skip(struct scan *scan, const struct pmux_perf_record *record)
{
	u64 type = record->type;

	++*pmux_hashmap_at(&scan->env->skipped, &type);
}

static void scan_sideband(struct scan *scan, const struct pmux_perf_record *record)
{
	struct pmux_perf_origin origin = pmux_perf_origin_of(&scan->file->events, record->body);
	struct pmux_recording *recording = scan->recording;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
		origin.time = time_of(scan, &origin);
		if (!pmux_threads_absorb(&recording->threads, &recording->intern, record, &origin))
			scan->env->seen[PMUX_LOSS_MALFORMED_RECORDS]++;
		break;
	case PERF_RECORD_EXIT:
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
	case PERF_RECORD_AUX:
		origin.time = time_of(scan, &origin);
		scan_non_sample(scan, record, &origin);
		break;
	default:
		skip(scan, record);
	}
}

static int scan_record(struct scan *scan, const struct pmux_perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		scan_sample(scan, record);
		break;
	case PMUX_RECORD_AUXTRACE:
		scan_trace(scan, record);
		break;
	case PMUX_RECORD_FINISHED_ROUND:
		finish_round(scan);
		break;
	case PMUX_RECORD_AUXTRACE_INFO:
	case PMUX_RECORD_TIME_CONV:
	case PMUX_RECORD_EVENT_UPDATE:
		pmux_env_absorb(scan->env, record);
		return pmux_perf_file_absorb(scan->file, record);
	case PMUX_RECORD_HEADER_ATTR:
	case PMUX_RECORD_HEADER_FEATURE:
	case PMUX_RECORD_HEADER_BUILD_ID:
		return pmux_perf_file_absorb(scan->file, record);
	case PERF_RECORD_BPF_EVENT:	/* each comes with a KSYMBOL, which has the name */
	case PMUX_RECORD_ID_INDEX:
	case PMUX_RECORD_THREAD_MAP:
	case PMUX_RECORD_CPU_MAP:
	case PMUX_RECORD_FINISHED_INIT:
	case PMUX_RECORD_HEADER_EVENT_TYPE:
		break;
	default:
		if (record->type < PMUX_RECORD_FIRST_USER && scan->file->events.count)
			scan_sideband(scan, record);
		else
			skip(scan, record);
	}
	return 0;
}

static int scan_records(struct scan *scan)
{
	struct pmux_content_view view = { .content = scan->file->content };
	struct pmux_perf_record record;
	struct pmux_progress progress;
	struct pmux_range records;
	u64 shown = 0;
	int ret = 0;

	pmux_progress_start(&progress, "indexing", view.content->size);
	for (size_t part = 0; !ret && pmux_perf_file_part(scan->file, part, &records); part++) {
		scan->in_run = false;
		scan->walk = pmux_walk_over(&view, records);
		while (!ret && pmux_walk_next(&scan->walk, &record)) {
			ret = scan_record(scan, &record);
			if (view.offset != shown)
				pmux_progress_show(&progress, view.offset);
			shown = view.offset;
		}
		scan->env->seen[PMUX_LOSS_UNREAD_BYTES] += scan->walk.rest.size;
	}
	pmux_content_view_free(&view);
	pmux_progress_end(&progress);
	finish_round(scan);
	return ret;
}

/* SPE records belong to the first event of the SPE PMU. */
static int find_spe_event(struct pmux_recording *recording)
{
	const struct pmux_perf_events *events = &recording->file.events;

	if (recording->env.trace_type != PMUX_PERF_AUXTRACE_SPE)
		return 0;
	for (size_t i = 0; i < events->count; i++) {
		if (events->list[i]->attr.type == recording->env.spe_pmu_type) {
			recording->spe_event = events->list[i];
			recording->spe_event->spe = true;
			return 0;
		}
	}
	return pmux_fail(EINVAL, "'%s' is damaged: it has SPE data, but no SPE event",
			 recording->file.name);
}

int pmux_recording_index(struct pmux_recording *recording)
{
	struct scan scan = {
		.recording = recording,
		.env = &recording->env,
		.file = &recording->file,
	};
	int ret = pmux_perf_file_is_compressed(scan.file) ?
		  pmux_perf_file_decompress(scan.file) : 0;

	if (ret)
		return ret;
	pmux_hashmap_init(&scan.totals, 2, 1);
	ret = scan_records(&scan);
	pmux_hashmap_free(&scan.totals);
	if (!ret && !scan.file->events.count)
		return pmux_fail(EINVAL, "'%s' describes no event: it is truncated or damaged",
				 scan.file->name);
	return ret ?: find_spe_event(recording);
}
