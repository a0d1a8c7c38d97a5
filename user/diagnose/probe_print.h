/* SPDX-License-Identifier: GPL-2.0-only */
/* The findings of "pmux test" as text, printed from their JSON. */
#ifndef PMUX_DIAGNOSE_PROBE_PRINT_H
#define PMUX_DIAGNOSE_PROBE_PRINT_H

#include "output/json.h"

void pmux_probe_print(json_t *root, FILE *out);

#endif
