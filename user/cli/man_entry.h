/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is known of one event, metric or group. */
#ifndef PMUX_CLI_MAN_ENTRY_H
#define PMUX_CLI_MAN_ENTRY_H

#include "events/core_types.h"
#include "output/json.h"

/* A new object, or NULL if @core_type has nothing of this name. */
json_t *pmux_man_entry_json(const struct pmux_core_type *core_type, const char *name);
void pmux_man_entry_print(json_t *entry, FILE *out);

#endif
