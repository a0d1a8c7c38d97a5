/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as one web page that needs nothing else. */
#ifndef PMUX_TALLY_HTML_H
#define PMUX_TALLY_HTML_H

#include "output/json.h"
#include "profile/recording.h"

/* @input is what the recording was opened with. A failure to write shows in ferror(). */
void pmux_html_report(struct pmux_recording *recording, const struct pmux_input *input, FILE *out);
/* What a page says of a recording: its origin, filters and quality. Call it after a pass. */
json_t *pmux_html_about(const struct pmux_recording *recording, const struct pmux_input *input);
/* An event's name, and what its periods count. */
json_t *pmux_html_event(const struct pmux_perf_event *event);

#endif
