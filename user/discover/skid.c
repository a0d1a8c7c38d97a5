// SPDX-License-Identifier: GPL-2.0-only
/*
 * The loop has one load, and thousands of other instructions after it. A counter of loads can
 * overflow only at that load, so each sample's distance from it is the skid.
 */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "discover/skid.h"
#include "discover/words.h"
#include "util/compare.h"
#include "util/text.h"

#define WANTED_SAMPLES	200
#define LEAST_SAMPLES	20
#define PERIOD		61
#define TURNS		(16 * PERIOD)
#define MOST_ROUNDS	100
#define RING_BYTES	(1 << 16)

/* The start of a sample, as include/armpmu_x.h has it. */
struct sample {
	struct perf_event_header header;
	u64 id, ip;
};

static bool behaves_as(const json_t *event, const char *name)
{
	const json_t *alike = json_object_get(event, "alike");
	bool found = !strcmp(pmux_json_word(event, "verdict"), "as-named") &&
		     !strcmp(pmux_json_word(event, "name"), name);

	for (size_t i = 0; i < json_array_size(alike); i++)
		found |= !strcmp(json_string_value(json_array_get(alike, i)), name);
	return found && pmux_json_real(event, "alike_scale") == 1 &&
	       !json_is_true(json_object_get(event, "denied"));
}

int pmux_skid_event(const json_t *run)
{
	/* The most exact first. */
	static const char *const names[] = { "ld_retired", "ld_spec", "mem_access_rd" };
	const json_t *list = json_object_get(run, "events");
	u64 code;

	for (size_t name = 0; name < ARRAY_SIZE(names); name++)
		for (size_t i = 0; i < json_array_size(list); i++)
			if (behaves_as(json_array_get(list, i), names[name]) &&
			    !pmux_parse_u64(pmux_json_word(json_array_get(list, i), "code"), &code))
				return (int)code;
	return -1;
}

/* Nothing is consumed, so the records never wrap, and each call sees them all. */
static size_t read_skids(const struct pmux_ring *ring, u64 pc, u64 *skids)
{
	struct iovec spans[2];
	size_t size = pmux_ring_peek_samples(ring, spans), count = 0;

	for (size_t at = 0; at + sizeof(struct sample) <= size && count < WANTED_SAMPLES;) {
		const struct sample *sample = (const void *)(ring->samples + at);
		/* An interrupt with no skid at all comes at the instruction after the load. */
		u64 skid = (sample->ip - pc) / sizeof(u32);

		if (sample->header.type == PERF_RECORD_SAMPLE && skid <= PMUX_SLED_LENGTH + 2)
			skids[count++] = skid ? skid - 1 : 0;
		at += MAX(sample->header.size, sizeof(sample->header));
	}
	return count;
}

static int compare_skids(const void *a, const void *b)
{
	return pmux_compare(*(const u64 *)a, *(const u64 *)b);
}

static json_t *skids_json(u64 *skids, size_t count, u16 code)
{
	u64 most;

	qsort(skids, count, sizeof(*skids), compare_skids);
	most = skids[count - 1];
	/* A skid longer than the loop comes round again, and looks short. */
	return json_pack("{s:{s:o s:o s:o s:o s:o s:o s:b}}", "skid", "event", pmux_json_address(code),
			 "samples", pmux_json_count(count), "least", pmux_json_count(skids[0]),
			 "median", pmux_json_count(skids[count / 2]),
			 "p90", pmux_json_count(skids[count * 9 / 10]), "most", pmux_json_count(most),
			 "doubtful", skids[count * 9 / 10] > PMUX_SLED_LENGTH / 4 * 3);
}

json_t *pmux_discover_skid(struct pmux_rig *rig, u16 code)
{
	struct armpmu_x_event event = { .number = code, .levels = ARMPMU_X_LEVEL_USER, .period = PERIOD };
	u64 zero = 0;
	struct pmux_loop loop = { .turns = TURNS, .base = (u8 *)&zero };
	struct pmux_session session = {};
	struct pmux_ring ring = {};
	u64 skids[WANTED_SAMPLES];
	size_t count = 0;
	int ret;

	pmux_rig_stage(rig, "measuring the skid", WANTED_SAMPLES);
	ret = pmux_rig_start(rig, &session, (struct pmux_session_plan){
		.events = &event, .nr_events = 1, .ring_bytes = RING_BYTES,
	}, &ring);
	for (int round = 0; !ret && count < WANTED_SAMPLES && round < MOST_ROUNDS; round++) {
		pmux_loop_sled(&loop);
		/* Stopped, or the reading's own loads would be sampled and fill the ring. */
		ret = pmux_rig_check(rig, &session, pmux_session_stop(&session));
		count = read_skids(&ring, loop.pc, skids);
		pmux_progress_show(&rig->progress, count);
		ret = ret ?: pmux_rig_check(rig, &session, pmux_session_start(&session));
	}
	pmux_session_close(&session);
	pmux_ring_unmap(&ring);
	if (!ret && count < LEAST_SAMPLES)
		rig->failure = pmux_explanation_of("no-samples",
			"only %zu overflows interrupted the loop\nRun 'pmux selftest pmu.interrupt'.", count);
	return ret || count < LEAST_SAMPLES ? NULL : skids_json(skids, count, code);
}
