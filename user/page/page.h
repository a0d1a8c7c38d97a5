/* SPDX-License-Identifier: GPL-2.0-only */
/* The web page of this directory, which draws itself from JSON that it carries. */
#ifndef PMUX_PAGE_PAGE_H
#define PMUX_PAGE_PAGE_H

#include "output/json.h"

/*
 * Write the page, and drop both references. @about stays readable in the file, and its "kind"
 * chooses the page: "report", "diff" or "stat". @data is compressed. types.d.ts describes both.
 * A failure shows in ferror().
 */
void pmux_page_write(json_t *about, json_t *data, FILE *out);

#endif
