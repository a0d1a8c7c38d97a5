/* SPDX-License-Identifier: GPL-2.0-only */
/* Events' names in registers: as the value that chooses a counter's event, and as the bits of PMCEID. */
#ifndef PMUX_REG_EVENT_NAMES_H
#define PMUX_REG_EVENT_NAMES_H

#include "output/json.h"
#include "reg/operand.h"
#include "util/cpus.h"

/* Is it the field that chooses a counter's event, or a register that begins with that field? */
bool pmux_operand_takes_event(const struct pmux_operand *operand);
/* Returns NULL, or what is wrong as a new string. A vendor's event needs its core's @midr. */
char *pmux_event_number_parse(const struct pmux_operand *operand, const char *name, u64 midr,
			      u64 *number);
/* The MIDR of @cpus, if they are all of one design; or 0. */
u64 pmux_shared_midr(const struct pmux_cpus *cpus);

/* [{"code", "name"}] for each event that @value declares. NULL unless @reg is a PMCEID, or a DSU's. */
json_t *pmux_pmceid_events(const struct pmux_register *reg, u64 value);

#endif
