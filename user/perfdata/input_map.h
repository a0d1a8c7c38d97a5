/* SPDX-License-Identifier: GPL-2.0-only */
/* A whole input, mapped. Readers drop the pages that they are done with, to stay small. */
#ifndef PMUX_PERFDATA_INPUT_MAP_H
#define PMUX_PERFDATA_INPUT_MAP_H

#include <stdio.h>

#include "util/bytes.h"

struct pmux_input_map {
	struct pmux_bytes bytes;
	s64 modified;			/* st_mtime, or 0 */
	bool mapped;			/* or else the memory is the caller's */
	struct pmux_bytes *parts;	/* if it is a directory: where its files are in @bytes */
	size_t nr_parts;
	u64 ending;			/* a hash of its last bytes when it was opened */
};

/* The file that has the header. */
static inline struct pmux_bytes pmux_input_map_head(const struct pmux_input_map *input)
{
	return input->nr_parts ? input->parts[0] : input->bytes;
}

/* "-" is standard input. What cannot be mapped, such as a pipe, is copied to $TMPDIR first. */
int pmux_input_map_open(struct pmux_input_map *input, const char *path);
void pmux_input_map_close(struct pmux_input_map *input);
/* Does it end otherwise than it did? Its time would not tell: a recorder may be adding to it. */
bool pmux_input_map_has_changed(const struct pmux_input_map *input);

/* A nameless file in $TMPDIR, or NULL. pmux_input_map_from_spool() closes it. */
FILE *pmux_spool_new(void);
int pmux_input_map_from_spool(struct pmux_input_map *input, FILE *spool);

/* Give back the pages from @from to @to. They can still be read. */
void pmux_input_map_drop(const struct pmux_input_map *input, const u8 *from, const u8 *to);

#define PMUX_INPUT_MAP_STRIDE (2 << 20)

/* For a reader that moves forward: drop what is behind @at, a stride at a time. */
static inline bool pmux_input_map_advance(const struct pmux_input_map *input, const u8 **dropped,
					  const u8 *at)
{
	if (likely(at - *dropped < PMUX_INPUT_MAP_STRIDE))
		return false;
	pmux_input_map_drop(input, *dropped, at);
	*dropped = at;
	return true;
}

/* Whether @path is a regular file that begins as a recording does. */
bool pmux_is_recording(const char *path);

#endif
