/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A metric's formula: numbers, events, + - * / <<, parentheses, min(a, b) and max(a, b). As in
 * perf, an uncore event has @ for its slashes: arm_dsu@l3d_cache@.
 */
#ifndef PMUX_EVENTS_FORMULA_H
#define PMUX_EVENTS_FORMULA_H

#include "util/base.h"

#define PMUX_MAX_FORMULA	4096	/* bytes */
#define PMUX_MAX_FORMULA_DEPTH	64

struct pmux_formula {
	char **events;		/* each name once, in lower case, with any slashes */
	size_t nr_events;
	struct pmux_formula_step *steps;
	size_t nr_steps;
	char error[128];
};

/* Silent: -EINVAL leaves the cause in @formula->error. Free the formula either way. */
int pmux_formula_parse(const char *text, struct pmux_formula *formula);
/* @counts go with @formula->events. NaN if a count is NaN or a divisor is 0. */
double pmux_formula_value(const struct pmux_formula *formula, const double *counts);
/*
 * A new string of the steps, each followed by a space: a number, '#' and the place of an event,
 * or an operator that takes the two values before it. "min" and "max" are operators too.
 */
char *pmux_formula_postfix(const struct pmux_formula *formula);
void pmux_formula_free(struct pmux_formula *formula);

#endif
