// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "perfdata/file.h"
#include "perfdata/file_features.h"
#include "perfdata/folder.h"
#include "util/alloc.h"
#include "util/message.h"

/* Before the feature bits were added. */
#define SHORTEST_HEADER offsetof(struct pmux_perf_header, features)

char *pmux_bytes_string(struct pmux_bytes bytes)
{
	return pmux_strndup((const char *)bytes.data, bytes.size);
}

static int add_event(struct pmux_perf_file *file, struct pmux_bytes attr, struct pmux_bytes ids)
{
	if (pmux_perf_events_add(&file->events, attr, ids))
		return pmux_fail(E2BIG, "'%s' is past the limit of %d events and %d event ids",
				 file->name, PMUX_MAX_FILE_EVENTS, PMUX_MAX_FILE_IDS);
	return 0;
}

/* Overrun if @section is not all in the file that has the header. */
static struct pmux_bytes read_section(const struct pmux_perf_file *file, struct pmux_content_view *view,
				      struct pmux_perf_section section)
{
	u64 size = file->stored.parts[0].range.size;

	if (section.offset > size || section.size > size - section.offset)
		return (struct pmux_bytes){ .data = (const u8 *)"", .overrun = true };
	return pmux_content_get(view, (struct pmux_range){ section.offset, section.size });
}

/* Read the section that is next in @table. */
static struct pmux_bytes take_section(const struct pmux_perf_file *file, struct pmux_content_view *view,
				      struct pmux_bytes *table)
{
	struct pmux_perf_section section;

	if (!pmux_take_copy(table, &section, sizeof(section)))
		return *table;
	return read_section(file, view, section);
}

static int read_attrs(struct pmux_perf_file *file, const struct pmux_perf_header *header,
		      struct pmux_content_view *view, struct pmux_bytes attrs)
{
	u64 id_bytes = 0;
	int ret = 0;

	if (attrs.overrun)
		return pmux_fail(EINVAL, "'%s' is truncated before its list of events ends",
				 file->name);
	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct pmux_perf_section))
		return pmux_fail(EINVAL, "'%s' is damaged: its events are %" PRIu64 " bytes each",
				 file->name, header->attr_size);
	while (!ret && attrs.size >= header->attr_size) {
		struct pmux_bytes attr = pmux_take(&attrs, 1, header->attr_size -
							      sizeof(struct pmux_perf_section));
		struct pmux_bytes ids = take_section(file, view, &attrs);

		id_bytes += ids.size;
		if (ids.overrun || id_bytes > file->content->size)
			return pmux_fail(EINVAL, "'%s' is damaged: an event's ids lie outside it",
					 file->name);
		ret = add_event(file, attr, ids);
	}
	return ret;
}

static void read_features(struct pmux_perf_file *file, const struct pmux_perf_header *header,
			  struct pmux_content_view *view, struct pmux_bytes table)
{
	for (unsigned int bit = 0; bit < PMUX_FEATURE_BITS; bit++) {
		struct pmux_bytes bytes;

		if (!(header->features[bit / 64] & BIT_ULL(bit % 64)))
			continue;
		bytes = take_section(file, view, &table);
		if (bytes.overrun)
			file->truncated = true;
		else
			pmux_perf_file_read_feature(file, bit, bytes);
	}
}

static int read_sections(struct pmux_perf_file *file, const struct pmux_perf_header *header)
{
	const size_t table_size = PMUX_FEATURE_BITS * sizeof(struct pmux_perf_section);
	struct pmux_content_view tables = { .content = file->content }, sections = tables;
	struct pmux_range rest = file->stored.parts[0].range;
	int ret = read_attrs(file, header, &sections, read_section(file, &tables, header->attrs));

	/* perf fills in the size only when it closes the file. */
	file->unfinished = !header->data.size;
	file->truncated = pmux_range_take(&rest, header->data.offset).size < header->data.offset ||
			  header->data.size > rest.size;
	file->records = pmux_range_take(&rest, header->data.size ?: rest.size);
	if (!ret && !file->unfinished && !file->truncated)
		read_features(file, header, &sections,
			      pmux_content_get(&tables, pmux_range_take(&rest, table_size)));
	pmux_content_view_free(&tables);
	pmux_content_view_free(&sections);
	return ret;
}

static int refuse_magic(const struct pmux_perf_file *file, u64 magic)
{
	if (!file->stored.parts[0].range.size)
		return pmux_fail(EINVAL, "'%s' is empty, not a recording", file->name);
	if (pmux_is_folder_part(file->name))
		return pmux_fail(EINVAL, "'%s' is only a part of a recording; name its directory",
				 file->name);
	if (magic == __builtin_bswap64(PMUX_PERF_MAGIC))
		return pmux_fail(EINVAL,
				 "'%s' was recorded on a big-endian machine, and pmux reads only little-endian recordings; use perf",
				 file->name);
	if ((u16)magic == 0x8b1f || (u32)magic == 0xfd2fb528 || (u32)magic == 0x587a37fd)
		return pmux_fail(EINVAL, "'%s' is a compressed file, not a recording; unpack it",
				 file->name);
	return pmux_fail(EINVAL,
			 "'%s' is not a recording: it does not begin with PERFILE2. For a bare SPE buffer, add --raw",
			 file->name);
}

int pmux_perf_file_open(struct pmux_perf_file *file, const char *path)
{
	file->name = path;
	file->content = &file->stored.content;
	pmux_perf_events_init(&file->events);
	return pmux_stored_open(&file->stored, path);
}

struct pmux_perf_header pmux_perf_file_header(const struct pmux_perf_file *file)
{
	struct pmux_content_view view = { .content = &file->stored.content };
	struct pmux_range head = file->stored.parts[0].range;
	struct pmux_perf_header header = {};
	struct pmux_bytes bytes = pmux_content_get(&view, pmux_range_take(&head, sizeof(header)));

	memcpy(&header, bytes.data, bytes.size);
	pmux_content_view_free(&view);
	return header;
}

int pmux_perf_file_parse(struct pmux_perf_file *file)
{
	struct pmux_perf_header header = pmux_perf_file_header(file);
	u64 size = file->stored.parts[0].range.size;
	int ret = 0;

	if (header.magic != PMUX_PERF_MAGIC)
		return refuse_magic(file, header.magic);
	if (size < MAX(header.size, sizeof(struct pmux_perf_pipe_header)))
		return pmux_fail(EINVAL, "'%s' is truncated inside its header", file->name);
	if (header.size == SHORTEST_HEADER)
		memset(header.features, 0, sizeof(header.features));
	if (header.size == sizeof(struct pmux_perf_pipe_header))
		file->records = (struct pmux_range){ header.size, size - header.size };
	else if (header.size == SHORTEST_HEADER || header.size >= sizeof(header))
		ret = read_sections(file, &header);
	else
		ret = pmux_fail(EINVAL, "'%s' is damaged: its header claims %" PRIu64 " bytes",
				file->name, header.size);
	file->stored_records = file->records;
	return ret;
}

bool pmux_perf_file_part(const struct pmux_perf_file *file, size_t number,
			 struct pmux_range *records)
{
	if (number >= (file->content == &file->unpacked ? 1 : file->stored.nr_parts))
		return false;
	*records = number ? file->stored.parts[number].range : file->records;
	return true;
}

static int absorb_attr(struct pmux_perf_file *file, struct pmux_bytes body)
{
	struct pmux_bytes size = pmux_slice(body, offsetof(struct perf_event_attr, size), 4);
	struct pmux_bytes attr = pmux_take(&body, pmux_take_u32(&size) ?: PERF_ATTR_SIZE_VER0, 1);

	if (attr.overrun)
		return pmux_fail(EINVAL, "'%s' is damaged: an event is larger than its record",
				 file->name);
	return add_event(file, attr, body);
}

static void absorb_update(struct pmux_perf_file *file, const struct pmux_perf_record *record)
{
	struct pmux_perf_event_update update;
	struct pmux_bytes rest = pmux_perf_record_unpack(record, &update);
	struct pmux_perf_event *event = pmux_perf_event_by_id(&file->events, update.id);

	if (event && update.type == PMUX_PERF_UPDATE_NAME) {
		free(event->name);
		event->name = pmux_bytes_string(rest);
	} else if (update.type == PMUX_NOTE_FILE_ID && rest.size >= sizeof(*file->file_ids)) {
		memcpy(pmux_array_push(file->file_ids, file->nr_file_ids), rest.data,
		       sizeof(*file->file_ids));
	}
}

int pmux_perf_file_absorb(struct pmux_perf_file *file, const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;
	u64 feature;

	switch (record->type) {
	case PMUX_RECORD_HEADER_ATTR:
		return absorb_attr(file, body);
	case PMUX_RECORD_HEADER_FEATURE:
		feature = pmux_take_u64(&body);
		pmux_perf_file_read_feature(file, feature, body);
		break;
	case PMUX_RECORD_HEADER_BUILD_ID:
		pmux_perf_file_read_build_id(file, record);
		break;
	case PMUX_RECORD_EVENT_UPDATE:
		absorb_update(file, record);
		break;
	default:
		break;
	}
	return 0;
}

int pmux_perf_file_check_unchanged(const struct pmux_perf_file *file)
{
	if (pmux_stored_has_changed(&file->stored))
		return pmux_fail(ESTALE, "'%s' changed while it was being read, so the results cannot be trusted; run the command again",
				 file->name);
	return 0;
}

bool pmux_perf_file_is_of_this_boot(const struct pmux_perf_file *file)
{
	struct sysinfo machine;
	struct utsname names;

	return file->hostname && file->os_release && !uname(&names) && !sysinfo(&machine) &&
	       !strcmp(file->hostname, names.nodename) && !strcmp(file->os_release, names.release) &&
	       (!file->stored.modified || file->stored.modified >= time(NULL) - machine.uptime);
}

void pmux_perf_file_close(struct pmux_perf_file *file)
{
	for (size_t i = 0; i < file->nr_build_ids; i++)
		free(file->build_ids[i].path);
	free(file->build_ids);
	free(file->file_ids);
	free(file->arch);
	free(file->hostname);
	free(file->cpuid);
	free(file->command);
	free(file->os_release);
	free(file->version);
	pmux_perf_events_free(&file->events);
	pmux_stored_close(&file->stored);
	pmux_spool_close(&file->spool);
	free(file->unpacked.segments);
}
