// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "archive/archive.h"
#include "archive/needs.h"
#include "perfdata/copy.h"
#include "perfdata/encode.h"
#include "symbols/carried.h"
#include "symbols/disassemble.h"
#include "symbols/source_text.h"
#include "symbols/srcline.h"

struct additions {
	struct pmux_buffer notes;
	size_t files;
};

/* To perf, the id 0 means the first event, whatever ids the recording has. */
static int attach(void *context, const char *name, const void *data, size_t size)
{
	struct additions *additions = context;

	pmux_encode_file(&additions->notes, 0, name, data, size);
	additions->files += !!strchr(name, '/');
	return 0;
}

/* Ask for the text of each line that annotate could show of @function. */
static void ask_for_source(struct pmux_dso *dso, const struct pmux_symbol *function, u64 step)
{
	u64 start = pmux_dso_offset(dso, function->start);
	struct pmux_source_frame frame;

	for (u64 at = 0; at < MIN(function->size, PMUX_FUNCTION_BYTES_MAX); at += step)
		if (pmux_dso_source(dso, start + at, &frame, 1))
			pmux_dso_source_text(dso, &frame);
}

static void carry_source(struct pmux_recording *recording, const struct pmux_needs *needs)
{
	/* Only on Arm is it known where instructions begin. */
	u64 step = strcmp(recording->file.arch ?: "", "aarch64") ? 1 : 4;
	struct pmux_hashmap asked;

	pmux_hashmap_init(&asked, 2, 1);
	for (size_t i = 0; i < needs->code.count; i++) {
		const u64 *place = pmux_hashmap_key(&needs->code, i);
		struct pmux_dso *dso = pmux_pointer_of(place[0]);
		const struct pmux_symbol *function = pmux_dso_function(dso, place[1]);
		struct pmux_source_frame frame;

		if (!pmux_dso_source(dso, place[1], &frame, 1))
			continue;
		pmux_dso_source_text(dso, &frame);
		if (function &&
		    !(*pmux_hashmap_at(&asked, (u64[]){ place[0], pmux_word_of(function) }))++)
			ask_for_source(dso, function, step);
	}
	pmux_hashmap_free(&asked);
	pmux_source_carry(recording->intern.symbols);
}

int pmux_archive_write(struct pmux_recording *recording, bool with_source, FILE *out,
		       struct pmux_archive_summary *summary)
{
	struct pmux_symbols *symbols = recording->intern.symbols;
	struct additions additions = {};
	struct pmux_needs needs;
	struct pmux_bytes added;
	int ret;

	/* Even with nothing to add, the buffer has memory to point to. */
	pmux_buffer_extend(&additions.notes, 0);
	needs = pmux_needs_find(recording);
	for (size_t i = 0; i < needs.dsos.count; i++)
		pmux_carry_dso(pmux_needs_dso(&needs, i));
	if (with_source)
		carry_source(recording, &needs);
	pmux_needs_free(&needs);

	ret = pmux_carry_finish(symbols, attach, &additions);
	added = (struct pmux_bytes){
		.data = (const u8 *)additions.notes.data, .size = additions.notes.length,
	};
	*summary = (struct pmux_archive_summary){ additions.files, added.size };
	ret = ret ?: pmux_perf_file_copy(&recording->file, added, out);
	free(additions.notes.data);
	return ret;
}
