// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "export/firefox.h"
#include "export/firefox_tables.h"
#include "output/json.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/message.h"

/* The viewer brings a profile of any earlier version up to date as it loads it. */
#define PROCESSED_VERSION	60
#define GECKO_VERSION		33

#define VISIBLE_TRACKS		32
#define LEAST_INTERVAL_MS	0.001

enum { LABEL_PID, LABEL_TID, LABEL_COMM, LABEL_STATE, LABEL_SOURCE };

/* The leaves of one event and thread, in time order. */
struct track {
	const struct pmux_leaf *const *leaves;
	size_t count;
	u64 period;
};

struct writer {
	struct pmux_stacks *stacks;
	struct pmux_firefox_tables *tables;
	struct pmux_hashmap process_names;	/* pid -> the name of its first thread */
	json_t *threads;
	double interval;		/* between the samples of the fullest track */
};

static int compare_threads(const struct pmux_leaf *a, const struct pmux_leaf *b)
{
	return pmux_compare(a->event, b->event) ?:
	       pmux_compare(a->labels[LABEL_PID], b->labels[LABEL_PID]) ?:
	       pmux_compare(a->labels[LABEL_TID], b->labels[LABEL_TID]);
}

static int compare_leaves(const void *left, const void *right)
{
	const struct pmux_leaf *a = *(struct pmux_leaf *const *)left;
	const struct pmux_leaf *b = *(struct pmux_leaf *const *)right;

	return compare_threads(a, b) ?: pmux_compare(a->slot, b->slot);
}

/* By event, and then the busiest thread first. */
static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return pmux_compare((*a->leaves)->event, (*b->leaves)->event) ?:
	       pmux_compare(b->period, a->period) ?: compare_threads(*a->leaves, *b->leaves);
}

static double milliseconds(u64 nanoseconds)
{
	return (double)nanoseconds / NSEC_PER_MSEC;
}

/* Since the first sample. */
static double time_of(const struct pmux_leaves *leaves, const struct pmux_leaf *leaf)
{
	u64 time = leaf->slot << leaves->slot_shift;

	return time > leaves->first_time ? milliseconds(time - leaves->first_time) : 0;
}

static json_t *samples_json(struct writer *writer, const struct track *track, bool by_latency)
{
	json_t *table = pmux_firefox_table((const char *[]){ "stack", "time", "weight", NULL });
	bool is_time = !by_latency && writer->stacks->events[(*track->leaves)->event].counts_nanoseconds;

	for (size_t i = 0; i < track->count; i++) {
		const struct pmux_leaf *leaf = track->leaves[i];
		u64 weight = by_latency ? leaf->latency : leaf->period;
		size_t stack = pmux_firefox_stack(writer->tables, leaf->node,
						  leaf->labels[LABEL_STATE] ?: leaf->labels[LABEL_SOURCE]);

		if (weight)
			pmux_firefox_add_row(table, json_pack("[ofo]", pmux_json_count(stack),
							      time_of(writer->stacks->leaves, leaf),
							      is_time ? json_real(milliseconds(weight)) :
									pmux_json_count(weight)));
	}
	json_object_set_new(table, "weightType", json_string(is_time ? "tracing-ms" : "samples"));
	return table;
}

/* A thread is known by the name that it had last. */
static size_t name_of(const struct track *track)
{
	return track->leaves[track->count - 1]->labels[LABEL_COMM];
}

static const char *name_or_unknown(const struct writer *writer, size_t name)
{
	return name ? pmux_code_text(&writer->stacks->code, name) : PMUX_UNKNOWN;
}

/* The viewer wants a tid for each track. So only the first event's tracks have the bare number. */
static void add_track(struct writer *writer, const struct track *track, bool by_latency)
{
	static const char *const marker_columns[] = {
		"data", "name", "startTime", "endTime", "phase", "category", NULL
	};
	const struct pmux_leaf *leaf = *track->leaves;
	const char *event = writer->stacks->events[leaf->event].first.name;
	s32 pid = (s32)leaf->labels[LABEL_PID], tid = (s32)leaf->labels[LABEL_TID];
	size_t process = *pmux_hashmap_at(&writer->process_names, &leaf->labels[LABEL_PID]);
	const char *suffix = by_latency ? " latency" : "";
	bool is_first = !leaf->event && !by_latency;

	json_array_append_new(writer->threads, json_pack("{sosssbsososssisnsisns[]soso}",
		"name", json_sprintf("%s (%s%s)", name_or_unknown(writer, name_of(track)), event, suffix),
		"processName", name_or_unknown(writer, process ?: name_of(track)),
		"isMainThread", false,
		"pid", json_sprintf("%d", pid),
		"tid", is_first ? json_integer(tid) : json_sprintf("%d %s%s", tid, event, suffix),
		"processType", "default",
		"processStartupTime", 0, "processShutdownTime", "registerTime", 0, "unregisterTime",
		"pausedRanges",
		"samples", samples_json(writer, track, by_latency),
		"markers", pmux_firefox_table(marker_columns)));
}

static struct track *find_tracks(const struct pmux_leaf **leaves, size_t nr_leaves, size_t *count)
{
	struct track *tracks = NULL, *track = NULL;

	qsort(leaves, nr_leaves, sizeof(struct pmux_leaf *), compare_leaves);
	for (size_t i = 0; i < nr_leaves; i++) {
		if (!track || compare_threads(*track->leaves, leaves[i])) {
			track = pmux_array_push(tracks, *count);
			track->leaves = &leaves[i];
		}
		track->count++;
		track->period += leaves[i]->period;
	}
	if (tracks)
		qsort(tracks, *count, sizeof(*tracks), compare_tracks);
	return tracks;
}

static void add_tracks(struct writer *writer)
{
	const struct pmux_leaves *all = writer->stacks->leaves;
	const struct pmux_leaf **leaves = pmux_calloc(all->map.count, sizeof(struct pmux_leaf *));
	size_t count = 0, fullest = 1;
	struct track *tracks;

	for (size_t i = 0; i < all->map.count; i++)
		leaves[i] = pmux_leaf_at(all, i);
	tracks = find_tracks(leaves, all->map.count, &count);
	pmux_array_for_each(track, tracks, count) {
		const u64 *labels = (*track->leaves)->labels;

		fullest = MAX(fullest, track->count);
		if (labels[LABEL_PID] == labels[LABEL_TID])
			*pmux_hashmap_at(&writer->process_names, &labels[LABEL_PID]) = name_of(track);
	}
	pmux_array_for_each(track, tracks, count) {
		add_track(writer, track, false);
		if (writer->stacks->events[(*track->leaves)->event].has_latency)
			add_track(writer, track, true);
	}
	writer->interval = MAX(milliseconds(writer->stacks->duration) / (double)fullest,
			       MAX(milliseconds(BIT_ULL(all->slot_shift)), LEAST_INTERVAL_MS));
	free(tracks);
	free(leaves);
}

static void add_entry(json_t *entries, json_t *label, json_t *value)
{
	json_array_append_new(entries, json_pack("{sossso}", "label", label, "format", "string",
						 "value", value));
}

/* Say it both now and in the profile. @text is freed. */
static void add_warning(json_t *entries, char *text)
{
	pmux_warn("%s", text);
	add_entry(entries, json_string("Warning"), json_string(text));
	free(text);
}

static json_t *notes_json(const struct pmux_stacks *stacks)
{
	const struct pmux_leaves *leaves = stacks->leaves;
	json_t *entries = json_array(), *note;
	size_t i;

	json_array_foreach(stacks->notes, i, note)
		add_entry(entries, json_incref(json_array_get(note, 0)),
			  json_incref(json_array_get(note, 1)));
	if (leaves->slot_shift)
		add_warning(entries, pmux_format("to suit a browser, a thread's samples with the same stack are merged within each %.3g ms; totals are exact, and --time or --tid gives finer times",
						 milliseconds(BIT_ULL(leaves->slot_shift))));
	if (leaves->untimed)
		add_warning(entries, pmux_format("%" PRIu64 " samples have no time, and are placed at the start",
						 leaves->untimed));
	return json_pack("[{ssso}]", "label", "pmux", "entries", entries);
}

/* Left to itself, the viewer would hide the tracks whose weights are small beside another event's. */
static json_t *visible_tracks(const json_t *threads)
{
	json_t *list = json_array();

	for (size_t i = 0; i < MIN(json_array_size(threads), VISIBLE_TRACKS); i++)
		json_array_append_new(list, pmux_json_count(i));
	return list;
}

static json_t *meta_json(const struct writer *writer)
{
	const struct pmux_stacks *stacks = writer->stacks;

	return json_pack("{sisisssssssosfsfsisisbsbsbsbs[]sos[i]so}",
			 "version", GECKO_VERSION, "preprocessedProfileVersion", PROCESSED_VERSION,
			 "product", "pmux", "importedFrom", "pmux " PMUX_VERSION,
			 "arguments", pmux_code_text(&stacks->code, stacks->command),
			 "oscpu", json_sprintf("Linux %s", pmux_code_text(&stacks->code, stacks->os_release)),
			 "interval", writer->interval, "startTime", milliseconds(stacks->start),
			 "processType", 0, "stackwalk", 1,
			 "symbolicated", true, "usesOnlyOneStackType", true,
			 "sourceCodeIsNotOnSearchfox", true, "keepProfileThreadOrder", true,
			 "markerSchema",
			 "initialVisibleThreads", visible_tracks(writer->threads),
			 "initialSelectedThreads", 0,
			 "extra", notes_json(stacks));
}

static int add_to_buffer(const char *bytes, size_t length, void *buffer)
{
	pmux_buffer_add(buffer, bytes, length);
	return 0;
}

void pmux_firefox_write(struct pmux_stacks *stacks, struct pmux_buffer *out)
{
	struct writer writer = {
		.stacks = stacks,
		.tables = pmux_firefox_tables_new(stacks),
		.threads = json_array(),
	};
	json_t *profile;

	pmux_hashmap_init(&writer.process_names, 1, 1);
	add_tracks(&writer);
	pmux_hashmap_free(&writer.process_names);
	profile = json_pack("{soso}", "meta", meta_json(&writer), "threads", writer.threads);
	pmux_firefox_tables_finish(writer.tables, profile);
	json_dump_callback(profile, add_to_buffer, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	pmux_buffer_putc(out, '\n');
	json_decref(profile);
}
