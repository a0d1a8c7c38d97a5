/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes as a web page, with a differential flame graph if they are between recordings. */
#ifndef PMUX_DIFF_PAGE_H
#define PMUX_DIFF_PAGE_H

#include "diff/changes.h"
#include "profile/recording.h"

/* What the page needs of two recordings, which can then be closed. Starts zeroed. */
struct pmux_diff_page {
	json_t *recordings, *names, *flames;
};

void pmux_diff_page_gather(struct pmux_diff_page *page, struct pmux_recording *const recordings[2],
			   const struct pmux_input *input, const struct pmux_changes *changes);
/* @changes have been judged, with that much @noise. @rows is for each event; 0 is all that fit. */
void pmux_diff_page_write(const struct pmux_diff_page *page, struct pmux_changes *changes,
			  const char *const paths[2], double noise, size_t rows, FILE *out);
void pmux_diff_page_free(struct pmux_diff_page *page);

#endif
