/* SPDX-License-Identifier: GPL-2.0-only */
/* Student's t distribution. */
#ifndef PMUX_UTIL_STUDENT_H
#define PMUX_UTIL_STUDENT_H

/* How many standard errors from 0 a difference is, that noise exceeds with this @chance. */
double pmux_student_critical(double chance, double freedom);

#endif
