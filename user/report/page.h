/* SPDX-License-Identifier: GPL-2.0-only */
/* The web page of page/, which draws itself from JSON that it carries. */
#ifndef PMUX_REPORT_PAGE_H
#define PMUX_REPORT_PAGE_H

#include "output/json.h"

/* Write the page, and drop the reference to @report. A failure shows in ferror(). */
void pmux_page_write(json_t *report, FILE *out);

#endif
