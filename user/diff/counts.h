/* SPDX-License-Identifier: GPL-2.0-only */
/* The changes between two results of "pmux stat --json". Their noise is known only with -r. */
#ifndef PMUX_DIFF_COUNTS_H
#define PMUX_DIFF_COUNTS_H

#include "diff/changes.h"

/* Explained. */
int pmux_diff_counts(const char *old_path, const char *new_path, struct pmux_changes *changes);

#endif
