// SPDX-License-Identifier: GPL-2.0-only
/* The features that a report uses. One that is damaged is read as far as it goes. */
#include <stdlib.h>

#include "perfdata/file.h"
#include "perfdata/file_features.h"
#include "util/alloc.h"
#include "util/buffer.h"

static struct pmux_bytes take_string(struct pmux_bytes *bytes)
{
	struct pmux_bytes text = pmux_take(bytes, pmux_take_u32(bytes), 1);

	text.size = strnlen((const char *)text.data, text.size);
	return text;
}

static void replace(char **old, struct pmux_bytes text)
{
	if (text.size) {
		free(*old);
		*old = pmux_bytes_string(text);
	}
}

static void read_command(struct pmux_perf_file *file, struct pmux_bytes bytes)
{
	struct pmux_buffer line = {};

	for (u32 count = pmux_take_u32(&bytes); count && bytes.size; count--) {
		struct pmux_bytes word = take_string(&bytes);

		if (line.length)
			pmux_buffer_putc(&line, ' ');
		pmux_buffer_add(&line, word.data, word.size);
	}
	replace(&file->command, pmux_buffer_bytes(&line));
	free(line.data);
}

static void read_event_names(struct pmux_perf_file *file, struct pmux_bytes bytes)
{
	u32 count = pmux_take_u32(&bytes);
	u32 attr_size = pmux_take_u32(&bytes);

	for (u32 i = 0; i < count && bytes.size; i++) {
		struct pmux_perf_event *event = NULL;
		struct pmux_bytes name, ids;
		u32 nr_ids;

		pmux_take(&bytes, attr_size, 1);
		nr_ids = pmux_take_u32(&bytes);
		name = take_string(&bytes);
		ids = pmux_take(&bytes, nr_ids, sizeof(u64));
		if (ids.size)
			event = pmux_perf_event_by_id(&file->events, pmux_take_u64(&ids));
		else if (i < file->events.count)
			event = file->events.list[i];
		if (event)
			replace(&event->name, name);
	}
}

void pmux_perf_file_read_build_id(struct pmux_perf_file *file,
				  const struct pmux_perf_record *record)
{
	u16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct pmux_perf_build_id fixed;
	struct pmux_bytes path = pmux_perf_record_unpack(record, &fixed);
	struct pmux_file_build_id *entry;

	if (path.overrun || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	entry = pmux_array_push(file->build_ids, file->nr_build_ids);
	entry->path = pmux_bytes_string(path);
	entry->size = sizeof(entry->id);
	if (record->misc & PMUX_PERF_MISC_BUILD_ID_SIZE)
		entry->size = MIN(fixed.build_id_size, entry->size);
	memcpy(entry->id, fixed.build_id, entry->size);
}

void pmux_perf_file_read_feature(struct pmux_perf_file *file, u64 feature, struct pmux_bytes bytes)
{
	struct pmux_perf_record record;

	switch (feature) {
	case PMUX_FEATURE_BUILD_ID:
		while (pmux_perf_record_next(&bytes, &record))
			pmux_perf_file_read_build_id(file, &record);
		break;
	case PMUX_FEATURE_HOSTNAME:
		replace(&file->hostname, take_string(&bytes));
		break;
	case PMUX_FEATURE_OSRELEASE:
		replace(&file->os_release, take_string(&bytes));
		break;
	case PMUX_FEATURE_VERSION:
		replace(&file->version, take_string(&bytes));
		break;
	case PMUX_FEATURE_NRCPUS:
		file->nr_cpus = pmux_take_u32(&bytes);
		break;
	case PMUX_FEATURE_ARCH:
		replace(&file->arch, take_string(&bytes));
		break;
	case PMUX_FEATURE_CPUID:
		replace(&file->cpuid, take_string(&bytes));
		break;
	case PMUX_FEATURE_CMDLINE:
		read_command(file, bytes);
		break;
	case PMUX_FEATURE_EVENT_DESC:
		read_event_names(file, bytes);
		break;
	case PMUX_FEATURE_DIR_FORMAT:
		file->has_data_files = file->stored.nr_parts < 2;
		break;
	default:
		break;
	}
}
