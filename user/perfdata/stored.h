/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as it is stored: a file, a pipe's copy, or a directory's files end to end. */
#ifndef PMUX_PERFDATA_STORED_H
#define PMUX_PERFDATA_STORED_H

#include "perfdata/content.h"

struct pmux_stored_part {
	int fd;
	struct pmux_range range;	/* in the content */
};

struct pmux_stored {
	struct pmux_content content;
	struct pmux_stored_part *parts;	/* the first has the header */
	size_t nr_parts;
	bool is_folder;
	s64 modified;			/* st_mtime, or 0 */
	u64 ending;			/* a hash of its last bytes when it was opened */
};

/* "-" is standard input. A pipe is copied to a spool. After a failure, close @stored. */
int pmux_stored_open(struct pmux_stored *stored, const char *path);
/* Takes @fd, which is of a regular file. */
void pmux_stored_add_part(struct pmux_stored *stored, int fd, u64 size);
void pmux_stored_close(struct pmux_stored *stored);
/* Does it end otherwise than it did? Its time would not tell: a recorder may be adding to it. */
bool pmux_stored_has_changed(const struct pmux_stored *stored);

/* Whether @path is a regular file that begins as a recording does. */
bool pmux_is_recording(const char *path);

#endif
