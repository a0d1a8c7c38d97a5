/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of stacks, frames, functions and libraries that a Firefox profile's threads share. */
#ifndef PMUX_EXPORT_FIREFOX_TABLES_H
#define PMUX_EXPORT_FIREFOX_TABLES_H

#include "export/stacks.h"

struct pmux_firefox_tables;

struct pmux_firefox_tables *pmux_firefox_tables_new(struct pmux_stacks *stacks);
/* The row of the stack that ends at @node. If @category is a string, its last frame is in that. */
size_t pmux_firefox_stack(struct pmux_firefox_tables *tables, size_t node, size_t category);
/* Free @tables, and give @profile its "libs" and "shared", and its "meta" the "categories". */
void pmux_firefox_tables_finish(struct pmux_firefox_tables *tables, json_t *profile);

/* A table is an object with an array for each column, and a length. @columns ends with NULL. */
json_t *pmux_firefox_table(const char *const *columns);
/* Add @row, an array with a value for each column, and drop it. Returns the row's number. */
size_t pmux_firefox_add_row(json_t *table, json_t *row);

#endif
