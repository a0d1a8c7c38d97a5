// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "perfdata/events.h"
#include "util/alloc.h"

#define SAMPLE_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

void pmux_perf_events_init(struct pmux_perf_events *events)
{
	*events = (struct pmux_perf_events){};
	pmux_hashmap_init(&events->ids, 1, 1);
}

void pmux_perf_events_free(struct pmux_perf_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		free(events->list[i]->name);
		free(events->list[i]);
	}
	free(events->list);
	pmux_hashmap_free(&events->ids);
}

int pmux_perf_events_add(struct pmux_perf_events *events, struct pmux_bytes attr,
			 struct pmux_bytes ids)
{
	struct pmux_perf_event *event;

	if (events->count == PMUX_MAX_FILE_EVENTS ||
	    events->ids.count + ids.size / sizeof(u64) > PMUX_MAX_FILE_IDS)
		return -E2BIG;
	event = pmux_calloc(1, sizeof(*event));
	memcpy(&event->attr, attr.data, MIN(attr.size, sizeof(event->attr)));
	event->index = events->count;
	*pmux_array_push(events->list, events->count) = event;
	while (ids.size >= sizeof(u64)) {
		u64 id = pmux_take_u64(&ids);

		*pmux_hashmap_at(&events->ids, &id) = event->index;
	}
	return 0;
}

struct pmux_perf_event *pmux_perf_event_by_id(const struct pmux_perf_events *events, u64 id)
{
	const u64 *index = pmux_hashmap_find(&events->ids, &id);

	if (index)
		return events->list[*index];
	/* Records that a tool made up have no id, and the first event's layout. */
	return !id && events->count ? events->list[0] : NULL;
}

static char *name_from_attr(const struct pmux_perf_event *event)
{
	static const char *const hardware[] = {
		"cycles", "instructions", "cache-references", "cache-misses", "branches",
		"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
	};
	u64 config = event->attr.config;
	u32 type = event->attr.type;

	if (event->spe)
		return pmux_strdup("arm_spe_0");
	if (type == PERF_TYPE_HARDWARE && (u32)config < ARRAY_SIZE(hardware))
		return pmux_strdup(hardware[(u32)config]);
	if (type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software))
		return pmux_strdup(software[config]);
	if (type == PERF_TYPE_RAW)
		return pmux_format("r%" PRIx64, config);
	return pmux_format("type=%u,config=0x%" PRIx64, type, config);
}

void pmux_perf_events_name(struct pmux_perf_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		struct pmux_perf_event *event = events->list[i];

		event->name = event->name ?: name_from_attr(event);
		event->off_cpu = !strcmp(event->name, PMUX_OFF_CPU);
	}
}

bool pmux_perf_events_match(const struct pmux_perf_event *a, const struct pmux_perf_event *b)
{
	size_t length = strcspn(a->name, ":/");
	bool same_code = a->attr.type == b->attr.type && a->attr.config == b->attr.config;

	if (a->attr.exclude_user != b->attr.exclude_user ||
	    a->attr.exclude_kernel != b->attr.exclude_kernel || a->spe != b->spe)
		return false;
	if (a->spe)
		return !((a->attr.config ^ b->attr.config) & PMUX_PERF_SPE_TYPES) &&
		       a->attr.config1 == b->attr.config1 && a->attr.config2 == b->attr.config2;
	/* All tracepoints of one system would look alike in this. */
	if (a->attr.type == PERF_TYPE_TRACEPOINT || (a->attr.type == PERF_TYPE_SOFTWARE &&
						     a->attr.config == PERF_COUNT_SW_BPF_OUTPUT))
		return !strcasecmp(a->name, b->name);
	return same_code || (length == strcspn(b->name, ":/") && a->name[length] != '/' &&
			     !strncasecmp(a->name, b->name, length));
}

bool pmux_perf_event_is_dummy(const struct pmux_perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

static size_t size_of_fields(u64 sample_type, u64 fields)
{
	return sizeof(u64) * __builtin_popcountll(sample_type & fields);
}

/* All of a file's events keep the id in one place, so the first event says where. */
struct pmux_perf_event *pmux_perf_event_of_sample(const struct pmux_perf_events *events,
						  struct pmux_bytes body)
{
	u64 type;

	if (events->count <= 1)
		return events->count ? events->list[0] : NULL;
	type = events->list[0]->attr.sample_type;
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return events->list[0];
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		pmux_take(&body, 1, size_of_fields(type, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
	return pmux_perf_event_by_id(events, pmux_take_u64(&body));
}

static struct pmux_bytes last_bytes(struct pmux_bytes body, size_t size)
{
	return pmux_slice(body, body.size - size, size);
}

static struct pmux_perf_event *event_of_sideband_record(const struct pmux_perf_events *events,
							struct pmux_bytes body)
{
	u64 type = events->list[0]->attr.sample_type;
	u64 from_id = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if (type & PERF_SAMPLE_IDENTIFIER)
		body = last_bytes(body, sizeof(u64));
	else if (type & PERF_SAMPLE_ID)
		body = last_bytes(body, size_of_fields(type, from_id));
	else
		return events->list[0];
	return pmux_perf_event_by_id(events, pmux_take_u64(&body)) ?: events->list[0];
}

struct pmux_perf_origin pmux_perf_origin_of(const struct pmux_perf_events *events,
					    struct pmux_bytes body)
{
	struct pmux_perf_origin origin = { .pid = -1, .tid = -1, .cpu = -1 };
	u64 type;

	if (!events->count || !events->list[0]->attr.sample_id_all)
		return origin;
	origin.event = event_of_sideband_record(events, body);
	type = origin.event->attr.sample_type;
	body = last_bytes(body, size_of_fields(type, SAMPLE_ID_FIELDS));
	if (body.overrun)
		return origin;
	if (type & PERF_SAMPLE_TID) {
		origin.pid = pmux_take_u32(&body);
		origin.tid = pmux_take_u32(&body);
	}
	if (type & PERF_SAMPLE_TIME) {
		origin.time = pmux_take_u64(&body);
		origin.timed = origin.time != UINT64_MAX;
	}
	pmux_take(&body, 1, size_of_fields(type, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
	if (type & PERF_SAMPLE_CPU)
		origin.cpu = pmux_take_u32(&body);
	return origin;
}
