// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <time.h>

#include "perfdata/jitdump.h"
#include "profile/jit.h"
#include "profile/recording.h"
#include "symbols/embed.h"
#include "symbols/generated.h"
#include "symbols/jit_map.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/compare.h"
#include "util/message.h"

/* A header that is older than its first record by more than this has another clock. */
#define MAX_HEADER_AGE	(3600 * NSEC_PER_SEC)

/* How the dump's times become the recording's. */
enum timing {
	TIMING_SAME,
	TIMING_TICKS,
	TIMING_ESTIMATED,	/* the dump began when it was mapped */
	TIMING_UNKNOWN,		/* only their order counts */
};

struct loader {
	struct pmux_recording *recording;
	const struct pmux_jit_marker *marker;
	const char *owner;
	struct pmux_jitdump dump;
	enum timing timing;
	u64 shift;			/* with TIMING_ESTIMATED */
	u64 damaged_lines;		/* functions whose lines were left out */
	struct pmux_hashmap lines;	/* address -> struct pmux_jitdump_record, until its load */
	struct pmux_hashmap functions;	/* (pid, index) -> its DSO, address and size at the load */
	struct pmux_symtab placed;	/* unless the times are exact: all that was mapped */
};

static void choose_timing(struct loader *loader, bool embedded)
{
	const struct perf_event_attr *attr = &loader->recording->file.events.list[0]->attr;
	const struct pmux_jitdump_header *header = &loader->dump.header;
	struct pmux_jitdump ahead = loader->dump;
	struct pmux_jitdump_record first;

	if (header->flags & PMUX_JITDUMP_ARCH_TIMESTAMP) {
		loader->timing = loader->recording->env.has_clock && !attr->use_clockid ?
				 TIMING_TICKS : TIMING_UNKNOWN;
	} else if (embedded || (attr->use_clockid && attr->clockid == CLOCK_MONOTONIC)) {
		loader->timing = TIMING_SAME;
	} else if (loader->marker->time && pmux_jitdump_next(&ahead, &first)) {
		loader->timing = TIMING_ESTIMATED;
		loader->shift = loader->marker->time -
				(first.time - header->time < MAX_HEADER_AGE ? header->time :
									      first.time);
	} else {
		loader->timing = TIMING_UNKNOWN;
	}
	if (!(attr->sample_type & PERF_SAMPLE_TIME))
		loader->timing = TIMING_UNKNOWN;
}

static u64 time_of(const struct loader *loader, const struct pmux_jitdump_record *record)
{
	switch (loader->timing) {
	case TIMING_TICKS:
		return pmux_ticks_to_ns(&loader->recording->env.clock, record->time);
	case TIMING_UNKNOWN:
		return 0;
	default:
		return record->time + loader->shift;
	}
}

/* A child may go on writing to its parent's dump. In a PID namespace, its pid says nothing. */
static struct pmux_maps *maps_of(const struct loader *loader, u32 pid, u64 time)
{
	const struct pmux_task *task;

	if (!pid || pid == loader->dump.header.pid)
		return loader->marker->maps;
	if (loader->dump.header.pid != (u32)loader->marker->pid)
		return NULL;
	task = pmux_threads_find(&loader->recording->threads, (s32)pid, time);
	return task ? (struct pmux_maps *)task->maps : NULL;
}

static void add_function(struct pmux_maps *maps, const struct pmux_map *map, u64 start, u64 size,
			 u64 time)
{
	pmux_maps_add(maps, PMUX_MAP_JIT, &(struct pmux_mapping){
		.start = start, .end = start + size, .time = time, .map = map,
	});
}

/* Map @function, from loader->functions, where @record says. */
static void place(struct loader *loader, const struct pmux_jitdump_record *record,
		  const u64 *function)
{
	u64 time = time_of(loader, record);
	struct pmux_maps *maps = maps_of(loader, record->pid, time);

	if (!maps)
		return;
	add_function(maps, pmux_intern_map_at(&loader->recording->intern,
					      pmux_pointer_of(function[0]),
					      record->address - function[1]),
		     record->address, function[2], time);
	if (loader->timing >= TIMING_ESTIMATED)
		pmux_symtab_add(&loader->placed, record->address, function[2], "");
}

static int compare_lines(const void *left, const void *right)
{
	const struct pmux_generated_line *a = left, *b = right;

	return pmux_compare(a->address, b->address);
}

static void read_lines(struct loader *loader, const struct pmux_jitdump_record *load,
		       struct pmux_generated *function)
{
	struct pmux_jitdump_record *info = (void *)pmux_hashmap_find(&loader->lines,
								     &function->start);
	struct pmux_jitdump_line line = {};

	if (!info)
		return;
	/* Some releases of V8 write rubbish for the file's name, which then shifts the rest. */
	if (!pmux_jitdump_lines_fit(&loader->dump, *info, load)) {
		loader->damaged_lines++;
		info->nr_lines = 0;
	}
	while (pmux_jitdump_next_line(&loader->dump, info, &line)) {
		/* Of several lines at one address, only the last has any code. */
		if (!function->nr_lines ||
		    function->lines[function->nr_lines - 1].address != line.address)
			pmux_array_push(function->lines, function->nr_lines);
		function->lines[function->nr_lines - 1] =
			(struct pmux_generated_line){ line.address, line.file, line.line };
	}
	if (function->nr_lines)
		qsort(function->lines, function->nr_lines, sizeof(*function->lines), compare_lines);
}

static void load(struct loader *loader, const struct pmux_jitdump_record *record)
{
	u64 *known = pmux_hashmap_at(&loader->functions, (u64[]){ record->pid, record->index });
	struct pmux_generated function = {
		.owner = loader->owner,
		.name = record->name,
		.start = record->address,
		.size = record->code.size,
		.machine = loader->dump.header.machine,
		.code = record->code.data,
	};

	read_lines(loader, record, &function);
	known[0] = pmux_word_of(pmux_symbols_generated(loader->recording->intern.symbols,
						       &function));
	known[1] = function.start;
	known[2] = function.size;
	place(loader, record, known);
}

static void read_records(struct loader *loader)
{
	struct pmux_jitdump_record record;
	const u64 *moved;

	pmux_hashmap_init(&loader->lines, 1, howmany(sizeof(record), sizeof(u64)));
	pmux_hashmap_init(&loader->functions, 2, 3);
	while (pmux_jitdump_next(&loader->dump, &record)) {
		switch (record.type) {
		case PMUX_JIT_CODE_DEBUG_INFO:
			memcpy(pmux_hashmap_at(&loader->lines, &record.address), &record,
			       sizeof(record));
			break;
		case PMUX_JIT_CODE_LOAD:
			load(loader, &record);
			break;
		case PMUX_JIT_CODE_MOVE:
			moved = pmux_hashmap_find(&loader->functions,
						  (u64[]){ record.pid, record.index });
			if (moved)
				place(loader, &record, moved);
			break;
		}
	}
	pmux_hashmap_free(&loader->lines);
	pmux_hashmap_free(&loader->functions);
}

/* The dump in the recording, or else the file. */
static const struct pmux_buffer *find_dump(struct pmux_symbols *symbols,
					   const struct pmux_jit_marker *marker, bool *embedded)
{
	struct pmux_mapped_file mapped = {
		.path = marker->path, .pid = marker->pid, .inode = marker->inode,
	};
	char *name = pmux_embed_jitdump_name(&mapped);
	const struct pmux_buffer *dump = pmux_symbols_embedded(symbols, name);

	*embedded = dump;
	free(name);
	return dump ?: pmux_symbols_read_file(symbols, &mapped, PMUX_JITDUMP_MAX_BYTES);
}

/* The map of all the anonymous code of a process, which its perf-PID.map names. */
static const struct pmux_map *memory_of(struct pmux_recording *recording, s32 pid)
{
	return pmux_intern_map(&recording->intern,
			       &(struct pmux_mapped_file){ .path = "//anon", .pid = pid });
}

static void read_dump(struct pmux_recording *recording, const struct pmux_jit_marker *marker)
{
	struct pmux_symbols *symbols = recording->intern.symbols;
	struct loader loader = { .recording = recording, .marker = marker };
	const struct pmux_map *memory;
	bool embedded;
	const struct pmux_buffer *file = find_dump(symbols, marker, &embedded);

	if (!file)
		return;
	if (!pmux_jitdump_open(&loader.dump, file->data, file->length)) {
		pmux_symbols_warn(symbols, "%s is not a jitdump, and is not used", marker->path);
		return;
	}
	memory = memory_of(recording, marker->pid);
	pmux_jit_map_is_optional(memory->dso);
	loader.owner = memory->object->name;
	choose_timing(&loader, embedded);
	read_records(&loader);
	if (loader.dump.damaged || loader.dump.rest.size)
		pmux_symbols_warn(symbols, "%s is truncated or damaged, so some code may lack its name",
				  marker->path);
	if (loader.damaged_lines)
		pmux_symbols_warn(symbols, "%s has damaged source lines, so %" PRIu64 " of its functions have none",
				  marker->path, loader.damaged_lines);
	if (pmux_symtab_overlaps(&loader.placed))
		pmux_symbols_warn(symbols, "%s reuses addresses, and its clock is not the recording's, so some names may be wrong\n"
				  "  Record with pmux, or with 'perf record -k mono'.",
				  marker->path);
	pmux_symtab_free(&loader.placed);
}

/* A forked process inherits its parent's names, but what its own perf-PID.map says comes first. */
static void read_child_map(struct pmux_recording *recording, const struct pmux_jit_marker *child)
{
	const struct pmux_task *last = pmux_threads_find(&recording->threads, child->pid,
							 UINT64_MAX);
	const struct pmux_symtab *functions;
	const struct pmux_map *map;

	/* After an exec, the map is the new program's. */
	if (last->maps != child->maps)
		return;
	map = memory_of(recording, child->pid);
	functions = pmux_jit_map(map->dso);
	pmux_array_for_each(symbol, functions->symbols, functions->count)
		add_function(child->maps, map, symbol->start, symbol->size, child->time);
}

void pmux_jit_add_functions(struct pmux_recording *recording)
{
	const struct pmux_threads *threads = &recording->threads;
	struct pmux_hashmap seen;

	pmux_hashmap_init(&seen, 2, 1);
	pmux_array_for_each(marker, threads->jit_markers, threads->nr_jit_markers) {
		u64 key[] = { pmux_word_of(marker->maps), pmux_word_of(marker->path) };

		if (!marker->path)
			read_child_map(recording, marker);
		else if (!(*pmux_hashmap_at(&seen, key))++)
			read_dump(recording, marker);
	}
	pmux_hashmap_free(&seen);
}
