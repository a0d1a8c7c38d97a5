/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking out of a report what would identify the machine. */
#ifndef PMUX_DIAGNOSE_REDACT_H
#define PMUX_DIAGNOSE_REDACT_H

#include "output/json.h"

#define PMUX_WITHHELD "(withheld)"

/* In every string: any number of more than eight digits, decimal or hexadecimal, may be an address. */
void pmux_redact_addresses(json_t *value);
/* In the "uncore" of 'pmux test', the PMUs that are named after their page's address. */
void pmux_redact_pmu_names(json_t *units);
/* In every string: @name, and its part before the first dot, in any letter case. */
void pmux_redact_host(json_t *value, const char *name);

#endif
