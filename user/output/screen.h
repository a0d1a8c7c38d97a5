/* SPDX-License-Identifier: GPL-2.0-only */
/* A terminal that is drawn on again and again. It is put back however the process ends or stops. */
#ifndef PMUX_OUTPUT_SCREEN_H
#define PMUX_OUTPUT_SCREEN_H

#include "util/base.h"

/* Can standard output be drawn on? */
bool pmux_screen_is_usable(void);
/* Can keys be read from standard input? */
bool pmux_screen_has_keys(void);
/* Begin a new picture, and return its number of lines. The first call takes the terminal over. */
unsigned int pmux_screen_clear(void);
/* The next key that has been pressed, or 0. */
char pmux_screen_key(void);
/* Safe at any time, and to repeat. */
void pmux_screen_leave(void);

#endif
