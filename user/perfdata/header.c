// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "perfdata/compress.h"
#include "perfdata/header.h"

#define MAX_NAME	4096
#define METHOD_ZSTD	1

static const enum pmux_perf_feature features[] = {	/* rising */
	PMUX_FEATURE_HOSTNAME, PMUX_FEATURE_OSRELEASE, PMUX_FEATURE_VERSION, PMUX_FEATURE_ARCH,
	PMUX_FEATURE_NRCPUS, PMUX_FEATURE_CPUID, PMUX_FEATURE_CMDLINE, PMUX_FEATURE_EVENT_DESC,
	PMUX_FEATURE_BRANCH_STACK, PMUX_FEATURE_PMU_MAPPINGS, PMUX_FEATURE_COMPRESSED,
};

static void add_u32(struct pmux_buffer *out, u32 value)
{
	pmux_buffer_add(out, &value, sizeof(value));
}

static void add_string(struct pmux_buffer *out, const char *text)
{
	size_t size = roundup(strlen(text) + 1, PMUX_PERF_STRING_ALIGN);

	add_u32(out, size);
	strncpy(pmux_buffer_extend(out, size), text, size);
}

static void add_ids(struct pmux_buffer *out, const struct pmux_header_desc *desc, size_t event)
{
	pmux_for_each_cpu(cpu, desc->cpus) {
		u64 id = desc->events[event].id + cpu;

		pmux_buffer_add(out, &id, sizeof(id));
	}
}

static void add_attr(struct pmux_buffer *out, const struct pmux_header_desc *desc, size_t event)
{
	struct perf_event_attr attr = desc->events[event].attr;

	attr.size = PMUX_WRITTEN_ATTR_SIZE;
	pmux_buffer_add(out, &attr, PMUX_WRITTEN_ATTR_SIZE);
}

static void add_cpu_counts(struct pmux_buffer *out)
{
	add_u32(out, sysconf(_SC_NPROCESSORS_CONF));
	add_u32(out, sysconf(_SC_NPROCESSORS_ONLN));
}

static void add_midr(struct pmux_buffer *out, u64 midr)
{
	char text[32];

	snprintf(text, sizeof(text), "0x%016" PRIx64, midr);
	add_string(out, text);
}

static void add_arguments(struct pmux_buffer *out, char *const *arguments)
{
	u32 count = 0;

	while (arguments[count])
		count++;
	add_u32(out, count + 1);
	add_string(out, "pmux");
	for (u32 i = 0; i < count; i++)
		add_string(out, arguments[i]);
}

static void add_event_descriptions(struct pmux_buffer *out, const struct pmux_header_desc *desc)
{
	add_u32(out, desc->nr_events);
	add_u32(out, PMUX_WRITTEN_ATTR_SIZE);
	for (size_t i = 0; i < desc->nr_events; i++) {
		add_attr(out, desc, i);
		add_u32(out, pmux_cpus_count(desc->cpus));
		add_string(out, desc->events[i].name);
		add_ids(out, desc, i);
	}
}

static void add_compression(struct pmux_buffer *out, int level)
{
	add_u32(out, 0);			/* the version */
	add_u32(out, METHOD_ZSTD);
	add_u32(out, level);
	add_u32(out, 0);			/* the ratio, which is not known at the start */
	add_u32(out, roundup(PMUX_COMPRESSED_PIECE, 64U << 10));	/* in any size of page */
}

static bool has_feature(const struct pmux_header_desc *desc, enum pmux_perf_feature feature)
{
	bool branches = false, spe = false;

	for (size_t i = 0; i < desc->nr_events; i++) {
		branches |= desc->events[i].attr.branch_sample_type != 0;
		spe |= desc->events[i].attr.type == PMUX_SPE_ATTR_TYPE;
	}
	if (feature == PMUX_FEATURE_BRANCH_STACK)
		return branches;
	if (feature == PMUX_FEATURE_COMPRESSED)
		return desc->compression_level;
	return feature != PMUX_FEATURE_PMU_MAPPINGS || spe;
}

static void add_feature(struct pmux_buffer *out, const struct pmux_header_desc *desc,
			enum pmux_perf_feature feature)
{
	struct utsname system;

	uname(&system);
	switch (feature) {
	case PMUX_FEATURE_HOSTNAME:
		return add_string(out, system.nodename);
	case PMUX_FEATURE_OSRELEASE:
		return add_string(out, system.release);
	case PMUX_FEATURE_VERSION:
		return add_string(out, "pmux " PMUX_VERSION);
	case PMUX_FEATURE_ARCH:
		return add_string(out, "aarch64");
	case PMUX_FEATURE_NRCPUS:
		return add_cpu_counts(out);
	case PMUX_FEATURE_CPUID:
		return add_midr(out, desc->midr);
	case PMUX_FEATURE_CMDLINE:
		return add_arguments(out, desc->arguments);
	case PMUX_FEATURE_EVENT_DESC:
		return add_event_descriptions(out, desc);
	case PMUX_FEATURE_PMU_MAPPINGS:
		add_u32(out, 1);
		add_u32(out, PMUX_SPE_ATTR_TYPE);
		return add_string(out, "arm_spe_0");
	case PMUX_FEATURE_COMPRESSED:
		return add_compression(out, desc->compression_level);
	default:
		return;
	}
}

void pmux_perf_header_attrs(const struct pmux_header_desc *desc, struct pmux_buffer *out,
			    struct pmux_perf_header *header)
{
	struct pmux_perf_section ids = { out->length, pmux_cpus_count(desc->cpus) * sizeof(u64) };

	for (size_t i = 0; i < desc->nr_events; i++)
		add_ids(out, desc, i);
	header->attr_size = PMUX_WRITTEN_ATTR_SIZE + sizeof(ids);
	header->attrs.offset = out->length;
	header->attrs.size = desc->nr_events * header->attr_size;
	for (size_t i = 0; i < desc->nr_events; i++, ids.offset += ids.size) {
		add_attr(out, desc, i);
		pmux_buffer_add(out, &ids, sizeof(ids));
	}
}

void pmux_perf_header_records(const struct pmux_header_desc *desc, bool pipe,
			      struct pmux_buffer *out)
{
	struct pmux_buffer body = {};

	for (size_t i = 0; pipe && i < desc->nr_events; i++) {
		struct perf_event_header header = { .type = PMUX_RECORD_HEADER_ATTR };

		body.length = 0;
		add_attr(&body, desc, i);
		add_ids(&body, desc, i);
		pmux_encode(out, &header, sizeof(header), body.data, body.length, NULL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		struct pmux_perf_header_feature record = {
			.header.type = PMUX_RECORD_HEADER_FEATURE, .feature = features[i],
		};

		/* On a large machine EVENT_DESC outgrows a record; names follow instead. */
		if (features[i] == PMUX_FEATURE_EVENT_DESC || !has_feature(desc, features[i]))
			continue;
		body.length = 0;
		add_feature(&body, desc, features[i]);
		if (sizeof(record) + body.length <= PMUX_MAX_RECORD)
			pmux_encode(out, &record, sizeof(record), body.data, body.length, NULL);
	}
	for (size_t i = 0; i < desc->nr_events; i++) {
		const struct pmux_perf_header_event *event = &desc->events[i];

		body.length = 0;
		pmux_buffer_add(&body, event->name, strnlen(event->name, MAX_NAME));
		pmux_buffer_putc(&body, '\0');
		pmux_encode_update(out, PMUX_PERF_UPDATE_NAME,
				   event->id + pmux_cpus_next(desc->cpus, 0), body.data,
				   body.length);
	}
	free(body.data);
}

void pmux_perf_header_features(const struct pmux_header_desc *desc, u64 offset,
			       struct pmux_buffer *out,
			       struct pmux_perf_header *header)
{
	size_t entry = 0;

	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		if (has_feature(desc, features[i]))
			pmux_buffer_extend(out, sizeof(struct pmux_perf_section));
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		struct pmux_perf_section section = { .offset = offset + out->length };

		if (!has_feature(desc, features[i]))
			continue;
		add_feature(out, desc, features[i]);
		section.size = offset + out->length - section.offset;
		memcpy(out->data + entry++ * sizeof(section), &section, sizeof(section));
		header->features[features[i] / 64] |= BIT_ULL(features[i] % 64);
	}
}
