/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as one web page that needs nothing else. */
#ifndef PMUX_REPORT_HTML_H
#define PMUX_REPORT_HTML_H

#include <stdio.h>

struct pmux_recording;

/* A failure to write shows in ferror(). */
void pmux_html_report(struct pmux_recording *recording, FILE *out);

#endif
