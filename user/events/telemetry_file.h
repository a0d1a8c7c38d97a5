/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a file in Arm's telemetry JSON format, and reporting what is wrong in it. */
#ifndef PMUX_EVENTS_TELEMETRY_FILE_H
#define PMUX_EVENTS_TELEMETRY_FILE_H

#include <jansson.h>

#include "events/core.h"

#define PMUX_MAX_TELEMETRY_MIB		16
#define PMUX_MAX_TELEMETRY_ENTRIES	4096	/* events, metrics or groups */

struct pmux_telemetry {
	const char *path;
	char *text;
	json_t *root;
	u32 midr;		/* of the model that it describes, or 0 for any */
	const char *product;	/* that model's name, or NULL */
};

/* Close the file whether or not this succeeds. */
int pmux_telemetry_open(const char *path, struct pmux_telemetry *file);
void pmux_telemetry_close(struct pmux_telemetry *file);
/* The member @key of a JSON object, in any letter case, or NULL. */
json_t *pmux_telemetry_member(json_t *object, const char *key);
/* Read a JSON number, or a string that holds one, of at most @most. Silent. */
int pmux_telemetry_number(const json_t *value, u64 most, u64 *number);
/*
 * Print an error about the value at the JSON path @section.@name.@key, such as
 * metrics.ipc.formula, and return -EINVAL. @name and @key may be NULL.
 */
__printf(5, 6) int pmux_telemetry_fail(const struct pmux_telemetry *file, const char *section,
				       const char *name, const char *key, const char *format, ...);

#endif
