// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "perfdata/jitdump.h"

/*
 * V8, which alone fills the header's padding, adds the size of an ELF header to the address of
 * each line, to suit what "perf inject" once did.
 */
#define V8_PADDING	0xdeadbeef
#define V8_LINE_SHIFT	0x40
#define SAME_FILE	"\xff"

bool pmux_path_is_jitdump(const char *path)
{
	return !fnmatch("jit-[0-9]*.dump", basename(path), 0);
}

bool pmux_jitdump_open(struct pmux_jitdump *dump, const void *data, size_t size)
{
	struct pmux_bytes bytes = { .data = data, .size = size };
	struct pmux_jitdump_header *header = &dump->header;

	*dump = (struct pmux_jitdump){ .rest = bytes };
	return pmux_take_copy(&bytes, header, sizeof(*header)) &&
	       header->magic == PMUX_JITDUMP_MAGIC && header->size >= sizeof(*header) &&
	       !pmux_take(&dump->rest, header->size, 1).overrun;
}

static bool take_record(struct pmux_jitdump *dump, struct pmux_jitdump_prefix *prefix,
			struct pmux_bytes *body)
{
	struct pmux_bytes rest = dump->rest;

	if (!pmux_take_copy(&rest, prefix, sizeof(*prefix)) || prefix->size < sizeof(*prefix))
		return false;
	*body = pmux_take(&rest, prefix->size - sizeof(*prefix), 1);
	if (!body->overrun)
		dump->rest = rest;
	return !body->overrun;
}

/* Without its NUL, a string overruns. */
static const char *take_string(struct pmux_bytes *bytes)
{
	return (const char *)pmux_take(bytes, strnlen((const char *)bytes->data, bytes->size) + 1,
				       1).data;
}

static void take_code(struct pmux_bytes *body, struct pmux_jitdump_record *record)
{
	struct pmux_bytes name;
	u64 size;

	record->pid = pmux_take_u32(body);
	/* The thread, the address again, and for a move the old address. */
	pmux_take(body, record->type == PMUX_JIT_CODE_MOVE ? 5 : 3, sizeof(u32));
	record->address = pmux_take_u64(body);
	size = pmux_take_u64(body);
	record->index = pmux_take_u64(body);
	if (record->type == PMUX_JIT_CODE_MOVE)
		return;
	/* The code comes last, and there may be padding before it. */
	name = pmux_take(body, body->size - size, 1);
	record->name = take_string(&name);
	record->code = *body;
	body->overrun |= name.overrun;
}

bool pmux_jitdump_next(struct pmux_jitdump *dump, struct pmux_jitdump_record *record)
{
	struct pmux_jitdump_prefix prefix;
	struct pmux_bytes body;

	while (take_record(dump, &prefix, &body)) {
		if (prefix.type > PMUX_JIT_CODE_DEBUG_INFO)
			continue;
		*record = (struct pmux_jitdump_record){ .type = prefix.type, .time = prefix.time };
		if (prefix.type == PMUX_JIT_CODE_DEBUG_INFO) {
			record->address = pmux_take_u64(&body);
			record->nr_lines = pmux_take_u64(&body);
			record->lines = body;
		} else {
			take_code(&body, record);
		}
		if (!body.overrun)
			return true;
		dump->damaged++;
	}
	return false;
}

bool pmux_jitdump_next_line(const struct pmux_jitdump *dump, struct pmux_jitdump_record *record,
			    struct pmux_jitdump_line *line)
{
	struct pmux_bytes *lines = &record->lines;
	const char *file;

	if (!record->nr_lines)
		return false;
	record->nr_lines--;
	line->address = pmux_take_u64(lines);
	if (dump->header.padding == V8_PADDING)
		line->address -= V8_LINE_SHIFT;
	line->line = pmux_take_u32(lines);
	pmux_take_u32(lines);		/* the column */
	file = take_string(lines);
	if (!lines->overrun && strcmp(file, SAME_FILE) != 0)
		line->file = file;
	return !lines->overrun;
}

bool pmux_jitdump_lines_fit(const struct pmux_jitdump *dump, struct pmux_jitdump_record record,
			    const struct pmux_jitdump_record *load)
{
	struct pmux_jitdump_line line = {};

	while (pmux_jitdump_next_line(dump, &record, &line))
		if (line.address - load->address > load->code.size)
			return false;
	return !record.lines.overrun;
}

void pmux_jitdump_retime(void *data, size_t size, u64 (*convert)(const void *context, u64 time),
			 const void *context)
{
	struct pmux_jitdump_prefix prefix;
	struct pmux_jitdump dump;
	struct pmux_bytes body;

	if (!pmux_jitdump_open(&dump, data, size))
		return;
	while (take_record(&dump, &prefix, &body)) {
		prefix.time = convert(context, prefix.time);
		memcpy((u8 *)body.data - sizeof(prefix), &prefix, sizeof(prefix));
	}
}
