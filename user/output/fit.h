/* SPDX-License-Identifier: GPL-2.0-only */
/* Shortening the functions' names in a column, so that they fit and still differ. */
#ifndef PMUX_OUTPUT_FIT_H
#define PMUX_OUTPUT_FIT_H

#include "util/base.h"

/*
 * A new array with a new string for each of @names that is shown in a shorter form, and NULL for
 * the others. A name may be NULL. One stays whole if nothing shorter tells it from another.
 */
char **pmux_fit_names(const char * const *names, size_t count, size_t width);

#endif
