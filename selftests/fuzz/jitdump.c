// SPDX-License-Identifier: GPL-2.0-only
/* What a JIT writes: the input is both the jitdump and the map of a process, and of its child. */
#include <assert.h>
#include <stdlib.h>

#include "perfdata/clocks.h"
#include "perfdata/encode.h"
#include "perfdata/jitdump.h"
#include "perfdata/notes.h"
#include "profile/recording.h"
#include "symbols/dso.h"
#include "symbols/srcline.h"
#include "unit/lib/recording.h"
#include "util/alloc.h"

#define PID		100
#define MAX_BYTES	60000	/* one note's worth */

static void attach(struct pmux_buffer *out, const char *name, const u8 *data, size_t size)
{
	struct pmux_note_file note = { .size = size };
	struct pmux_buffer body = {};

	snprintf(note.name, sizeof(note.name), "%s", name);
	pmux_buffer_add(&body, &note, sizeof(note));
	pmux_buffer_add(&body, data, size);
	pmux_encode_update(out, PMUX_NOTE_FILE, 0, body.data, body.length);
	free(body.data);
}

static struct pmux_buffer make_recording(const u8 *data, size_t size)
{
	static const char * const paths[] = { "//anon", "/jit-100.dump" };
	struct pmux_perf_pipe_header header = { PMUX_PERF_MAGIC, sizeof(header) };
	struct perf_event_header attr_header = { .type = PMUX_RECORD_HEADER_ATTR };
	struct perf_event_attr attr = {
		.size = sizeof(attr), .sample_type = PMUX_COMMON_SAMPLE_TYPE, .sample_id_all = 1,
	};
	struct pmux_perf_task fork = { { PERF_RECORD_FORK }, PID + 1, PID, PID + 1, PID, 0 };
	struct pmux_sample_id id = { .pid = PID, .tid = PID, .time = 1 };
	struct pmux_buffer out = {};

	pmux_buffer_add(&out, &header, sizeof(header));
	pmux_encode(&out, &attr_header, sizeof(attr_header), &attr, sizeof(attr), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct pmux_perf_mmap2 mapping = {
			.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER },
			.pid = PID, .tid = PID, .length = i ? 1 : UINT64_MAX,
		};

		pmux_encode(&out, &mapping, sizeof(mapping), paths[i], strlen(paths[i]) + 1, &id);
	}
	id.time = 20;
	pmux_encode(&out, &fork, sizeof(fork), NULL, 0, &id);
	attach(&out, "jitdump/100-0", data, size);
	attach(&out, "jit/101", data, size);
	return out;
}

/* A function is found where and when it was put, unless another was put there with it. */
static void look_up(const struct pmux_maps *maps, const struct pmux_mapping *put)
{
	u64 address = put->end - 1, size = UINT64_MAX, offset = address - put->map->bias;
	const struct pmux_mapping *found =
		pmux_maps_find(maps, PMUX_MAP_JIT, address, put->time).mapping;
	const u8 *code = pmux_dso_bytes(put->map->dso, offset, &size);
	struct pmux_source_frame frame;

	assert(found && found->time == put->time);
	assert(pmux_dso_function(put->map->dso, offset));
	if (code)
		assert(memrchr(code, code[size - 1], size));
	if (pmux_dso_source(put->map->dso, offset, &frame, 1) && frame.file)
		assert(strlen(frame.file) < MAX_BYTES);
}

static void convert_times(const u8 *data, size_t size)
{
	struct pmux_note_clock readings[] = { { { 5, 10 } }, { { 40, 20 } }, { { 80, 90 } } };
	struct pmux_clocks clocks = { .readings = readings, .count = ARRAY_SIZE(readings) };
	void *copy = memcpy(malloc(size + 1), data, size);

	pmux_clocks_convert_jitdump(&clocks, copy, size);
	free(copy);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct pmux_input input = { .threads = "1", .symbols.symfs = "/nonexistent" };
	struct pmux_buffer file = make_recording(data, MIN(size, MAX_BYTES));
	struct pmux_recording *recording;
	int ret = open_recording(&input, file.data, file.length, &recording);

	assert(!ret && recording->threads.nr_jit_markers == 2);
	for (size_t i = 0; i < recording->threads.nr_address_spaces; i++) {
		const struct pmux_maps *maps = recording->threads.address_spaces[i];
		const struct pmux_mappings *functions = maps->mappings[PMUX_MAP_JIT];

		for (size_t each = 0; functions && each < functions->count; each++)
			look_up(maps, &functions->list[each]);
	}
	pmux_recording_close(recording);
	free(file.data);
	convert_times(data, size);
	return 0;
}
