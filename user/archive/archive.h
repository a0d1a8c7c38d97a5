/* SPDX-License-Identifier: GPL-2.0-only */
/* An archive is a recording that carries the files that its reports need. */
#ifndef PMUX_ARCHIVE_ARCHIVE_H
#define PMUX_ARCHIVE_ARCHIVE_H

#include "profile/recording.h"

struct pmux_archive_summary {
	size_t files;			/* that were added */
	u64 bytes;			/* by which they made it grow */
};

/* Open @recording with the option @archiving. A failure to write shows only in ferror(). */
int pmux_archive_write(struct pmux_recording *recording, bool with_source, FILE *out,
		       struct pmux_archive_summary *summary);

#endif
