/* SPDX-License-Identifier: GPL-2.0-only */
/* From an event's name to its number, and whether a CPU supports the event. */
#ifndef PMUX_EVENTS_NAMES_H
#define PMUX_EVENTS_NAMES_H

#include "events/parse.h"
#include "util/suggest.h"

#define PMUX_MAX_EVENT_CODE 0xffff

/* One of perf's names. The table ends with an empty row. */
struct pmux_alias {
	const char *name;
	const char *event;	/* the architectural event, or NULL for a software event */
	u16 code;		/* a second choice of event, or a software event's code */
	const char *summary;	/* of a software event */
};

extern const struct pmux_alias pmux_aliases[];

const struct pmux_alias *pmux_alias_find(const char *name);
/* The number in "r2b". Silent; -ENOENT if @name has another form, or -ERANGE. */
int pmux_event_raw_number(const char *name, u64 *number);
/*
 * Set @event's kind, code, table_name, fallback and uncore. A @name with a slash is an uncore
 * event, which then refers to @name. Silent; -ENOENT or -ERANGE.
 */
int pmux_event_resolve(const char *name, const struct pmux_core *core, struct pmux_event *event);
void pmux_event_suggest(const struct pmux_core *core, struct pmux_suggest *suggest);
void pmux_metric_suggest(const struct pmux_core *core, struct pmux_suggest *suggest);
/* Whether the event counts only while SPE runs. */
bool pmux_event_needs_spe(const struct pmux_event *event);

enum pmux_support {
	PMUX_UNSUPPORTED,
	PMUX_SUPPORTED,
	PMUX_MAYBE_SUPPORTED,	/* neither PMCEID nor a table says: worth a try */
	PMUX_HIDDEN,		/* the core's table has it, and a hypervisor may only hide it */
};

/* What to tell of a PMUX_HIDDEN event that was tried in vain. */
#define PMUX_HIDDEN_IN_VAIN "PMCEID hides the event, and it stayed at 0 when tried; a hypervisor may block it"

/* Whether a CPU of type @core, with this PMCEID0 and 1 (or NULL), counts a PMU event. */
enum pmux_support pmux_event_support(const struct pmux_event *event, const struct pmux_core *core,
				     const u64 pmceid[2]);
/* Take the event's second choice of code if PMCEID offers only that. Call this first. */
void pmux_event_adapt(struct pmux_event *event, const u64 pmceid[2]);

#endif
