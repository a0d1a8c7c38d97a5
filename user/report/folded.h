/* SPDX-License-Identifier: GPL-2.0-only */
/* A call tree as folded stacks, which flame-graph tools read. */
#ifndef PMUX_REPORT_FOLDED_H
#define PMUX_REPORT_FOLDED_H

#include <stdio.h>

#include "hist/calltree.h"

/* "comm;outer;inner PERIOD", sorted. With several events, each line starts with its event. */
void pmux_calltree_print_folded(const struct pmux_calltree *calltree, FILE *out);

#endif
