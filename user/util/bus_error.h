/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a mapped file past its end, once another program has cut it short, raises SIGBUS. */
#ifndef PMUX_UTIL_BUS_ERROR_H
#define PMUX_UTIL_BUS_ERROR_H

/* From now on, that is an error that names the file, and ends the command with EXIT_FAILURE. */
void pmux_explain_bus_errors(void);

#endif
