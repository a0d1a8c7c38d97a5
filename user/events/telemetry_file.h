/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a file in Arm's telemetry JSON format, and reporting what is wrong in it. */
#ifndef PMUX_EVENTS_TELEMETRY_FILE_H
#define PMUX_EVENTS_TELEMETRY_FILE_H

#include <jansson.h>

#include "events/core.h"

#define PMUX_MAX_TELEMETRY_MIB		16
#define PMUX_MAX_TELEMETRY_ENTRIES	4096	/* events, metrics or groups */
#define PMUX_TELEMETRY_NAME_RULE	"a name is a letter, then up to %d of a-z 0-9 _ - ."

struct pmux_telemetry {
	const char *path;
	char *text;
	json_t *root;
	u32 midr;		/* of the model that it describes, or 0 for any */
	const char *product;	/* that model's name, or NULL */
	bool is_mesh;		/* it describes a CMN, and no core */
};

/* Close the file whether or not this succeeds. */
int pmux_telemetry_open(const char *path, struct pmux_telemetry *file);
void pmux_telemetry_close(struct pmux_telemetry *file);
/* The member @key of a JSON object, in any letter case, or NULL. */
json_t *pmux_telemetry_member(json_t *object, const char *key);
/* The same, if it is a string. */
const char *pmux_telemetry_text(json_t *object, const char *key);
/* Whether an event, a metric or a group may have this name. */
bool pmux_telemetry_is_name(const char *name);
/* Give @core the event that @entry describes, in place of any of that name. It has no code yet. */
struct pmux_event_info *pmux_telemetry_put_event(struct pmux_core *core, const char *name,
						 json_t *entry);
/* What @entry says of itself, kept with @core. */
const char *pmux_telemetry_summary(struct pmux_core *core, json_t *entry);
/* Read a JSON number, or a string that holds one, of at most @most. Silent. */
int pmux_telemetry_number(const json_t *value, u64 most, u64 *number);
/*
 * Print an error about the value at the JSON path @section.@name.@key, such as
 * metrics.ipc.formula, and return -EINVAL. @name and @key may be NULL.
 */
__printf(5, 6) int pmux_telemetry_fail(const struct pmux_telemetry *file, const char *section,
				       const char *name, const char *key, const char *format, ...);

#endif
