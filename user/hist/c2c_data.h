/* SPDX-License-Identifier: GPL-2.0-only */
/* What the bytes of a contended line are: their names, and which of them cannot be parted. */
#ifndef PMUX_HIST_C2C_DATA_H
#define PMUX_HIST_C2C_DATA_H

#include "hist/c2c.h"

/* From the @data of a line's accesses, fill in their variables, where known, and their units. */
void pmux_c2c_name_data(struct pmux_c2c_line *line, unsigned int line_bytes);

#endif
