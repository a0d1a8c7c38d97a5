/* SPDX-License-Identifier: GPL-2.0-only */
/* A target as it would be typed, for a command line that pmux suggests. */
#ifndef PMUX_WORKLOAD_TARGET_WORDS_H
#define PMUX_WORKLOAD_TARGET_WORDS_H

#include "util/buffer.h"
#include "workload/target.h"

/* Append @word so that a shell reads it as it is. */
void pmux_shell_quote(struct pmux_buffer *line, const char *word);
/* Append the options and the command that choose @target, each after a space. */
void pmux_target_add_words(const struct pmux_target *target, struct pmux_buffer *line);

#endif
