/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of a type of core: its events, its metrics and their groups. */
#ifndef PMUX_EVENTS_CORE_H
#define PMUX_EVENTS_CORE_H

#include "util/base.h"

struct pmux_event_info {
	const char *name;
	const char *summary;
	u16 code;
	bool presumed;		/* the architecture names it, but this core may lack it */
	bool unsupported;	/* a telemetry file says that its number does not count it */
	const char *uncore;	/* if it is not the core's: as -e takes it, with its PMU */
};

struct pmux_metric_info {
	const char *name;
	const char *formula;
	const char *unit;
	const char *summary;
	/* In the top-down tree: its children, and groups to measure next. A list, or NULL. */
	const char *next;
};

struct pmux_group_info {
	const char *name;
	const char *summary;
	const char *metrics;	/* a list */
	const char *events;	/* a list of events to count together and show, or NULL */
};

/* A list is a string of names with a space between them. */
struct pmux_core {
	const char *name;	/* "neoverse-v2", or "common" for the architecture's events */
	u32 midr;		/* 0 if the core is not a built-in one */
	struct pmux_event_info *events;
	struct pmux_metric_info *metrics;
	struct pmux_group_info *groups;
	size_t nr_events, nr_metrics, nr_groups;
	const char *topdown;	/* a list: the first level of the top-down tree */
	char **strings;		/* what came from files, and is freed with the core */
	size_t nr_strings;
};

/* The implementer and part number in a MIDR. */
#define PMUX_MIDR_MODEL 0xff00fff0U

/* The MIDR of the design that a core is built from. Some vendors give Arm's cores their own. */
u64 pmux_midr_design(u64 midr);

/* A new core. An unknown MIDR, such as 0, gets the architecture's common events. */
struct pmux_core *pmux_core_for_midr(u64 midr);
/* A new core from its name, such as "neoverse-n2", "n2" or "n2-r0p2", or a MIDR. Silent. */
struct pmux_core *pmux_core_named(const char *name);
/* The name of each built-in core, then NULL. */
const char *pmux_core_name_at(size_t index);
void pmux_core_free(struct pmux_core *core);
/* A copy of @text, on one line, that lasts as long as @core. NULL gives "". */
char *pmux_core_keep(struct pmux_core *core, const char *text);

/* Look a name up, in any letter case. NULL if this core has no such thing. */
const struct pmux_event_info *pmux_core_event(const struct pmux_core *core, const char *name);
const struct pmux_metric_info *pmux_core_metric(const struct pmux_core *core, const char *name);
const struct pmux_group_info *pmux_core_group(const struct pmux_core *core, const char *name);
const struct pmux_event_info *pmux_core_event_by_code(const struct pmux_core *core, u32 code);

#define PMUX_MAX_NAME 127

/* Put @name in lower case, as the tables have it, and return it. */
char *pmux_name_fold(char *name);
/* Copy a list's next name to @name and move *@list on. False at the end. */
bool pmux_list_next(const char **list, char name[PMUX_MAX_NAME + 1]);

#endif
