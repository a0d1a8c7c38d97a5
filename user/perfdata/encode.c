// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/encode.h"
#include "perfdata/notes.h"

#define EMBED_PIECE 65280

void pmux_encode(struct pmux_buffer *out, const void *fixed, size_t fixed_size, const void *data,
		 size_t size, const struct pmux_sample_id *id)
{
	size_t padded = roundup(fixed_size + size, 8);
	u16 total = padded + (id ? sizeof(*id) : 0);
	char *record = memset(pmux_buffer_extend(out, total), 0, total);

	memcpy(record, fixed, fixed_size);
	memcpy(record + offsetof(struct perf_event_header, size), &total, sizeof(total));
	if (size)
		memcpy(record + fixed_size, data, size);
	if (id)
		memcpy(record + padded, id, sizeof(*id));
}

void pmux_encode_update(struct pmux_buffer *out, u64 type, u64 id, const void *data, size_t size)
{
	struct pmux_perf_event_update update = {
		.header.type = PMUX_RECORD_EVENT_UPDATE, .type = type, .id = id,
	};

	pmux_encode(out, &update, sizeof(update), data, size, NULL);
}

void pmux_encode_file(struct pmux_buffer *out, u64 id, const char *name, const void *data,
		      size_t size)
{
	struct pmux_perf_event_update update = {
		.header.type = PMUX_RECORD_EVENT_UPDATE, .type = PMUX_NOTE_FILE, .id = id,
	};
	struct pmux_note_file note = {};
	u8 fixed[sizeof(update) + sizeof(note)];

	snprintf(note.name, sizeof(note.name), "%s", name);
	memcpy(fixed, &update, sizeof(update));
	for (size_t at = 0; at < size; at += note.size) {
		note.size = MIN(size - at, EMBED_PIECE);
		memcpy(fixed + sizeof(update), &note, sizeof(note));
		pmux_encode(out, fixed, sizeof(fixed), (const char *)data + at, note.size, NULL);
	}
}
