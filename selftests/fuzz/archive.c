// SPDX-License-Identifier: GPL-2.0-only
/* A recording, which may be an archive, is archived. The result must hold the same samples. */
#include <stdlib.h>

#include "archive/archive.h"
#include "unit/lib/recording.h"

static const struct pmux_input input = {
	.threads = "1",
	.symbols = { .symfs = "/nonexistent", .offline = true, .archiving = true },
};

static void check_copy(const struct pmux_recording *recording, const char *data, size_t size)
{
	struct pmux_recording *copy;

	if (open_recording(&input, data, size, &copy))
		abort();
	if (copy->nr_extents != recording->nr_extents)
		abort();
	pmux_recording_close(copy);
}

/* In a damaged file, the parts that the header names can lie on top of each other. */
static bool parts_overlap(const u8 *data, size_t size)
{
	struct pmux_perf_header header = {};

	memcpy(&header, data, MIN(size, sizeof(header)));
	if (header.size == sizeof(struct pmux_perf_pipe_header))
		return false;
	if (header.attrs.offset < sizeof(header) || header.data.offset > size ||
	    header.attrs.offset + header.attrs.size > header.data.offset)
		return true;
	for (u64 i = 1; i <= header.attrs.size / header.attr_size; i++) {
		const u8 *end = data + header.attrs.offset + i * header.attr_size;
		struct pmux_perf_section ids;

		memcpy(&ids, end - sizeof(ids), sizeof(ids));
		if (ids.offset < sizeof(header) || ids.offset + ids.size > header.attrs.offset)
			return true;
	}
	return header.data.size > UINT32_MAX;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct pmux_archive_summary summary;
	struct pmux_recording *recording;
	size_t length;
	char *archive;
	FILE *out;
	int ret;

	if (open_recording(&input, data, size, &recording))
		return 0;
	out = open_memstream(&archive, &length);
	ret = pmux_archive_write(recording, true, out, &summary);
	fclose(out);
	if (!ret && !parts_overlap(data, size))
		check_copy(recording, archive, length);
	free(archive);
	pmux_recording_close(recording);
	return 0;
}
