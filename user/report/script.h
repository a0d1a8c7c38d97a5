/* SPDX-License-Identifier: GPL-2.0-only */
/* Every sample of a recording, in the order of time. */
#ifndef PMUX_REPORT_SCRIPT_H
#define PMUX_REPORT_SCRIPT_H

#include "output/table.h"
#include "profile/recording.h"
#include "profile/resolve.h"

/* The parts of a sample's text. */
enum {
	PMUX_FIELD_COMM		= 1 << 0,
	PMUX_FIELD_PID		= 1 << 1,
	PMUX_FIELD_TID		= 1 << 2,
	PMUX_FIELD_CPU		= 1 << 3,
	PMUX_FIELD_TIME		= 1 << 4,
	PMUX_FIELD_PERIOD	= 1 << 5,
	PMUX_FIELD_EVENT	= 1 << 6,
	PMUX_FIELD_IP		= 1 << 7,
	PMUX_FIELD_SYM		= 1 << 8,
	PMUX_FIELD_SYMOFF	= 1 << 9,
	PMUX_FIELD_DSO		= 1 << 10,
	PMUX_FIELD_SRCLINE	= 1 << 11,
	PMUX_FIELD_OP		= 1 << 12,
	PMUX_FIELD_ADDR		= 1 << 13,
	PMUX_FIELD_PHYS_ADDR	= 1 << 14,
	PMUX_FIELD_WEIGHT	= 1 << 15,
	PMUX_FIELD_DATA_SRC	= 1 << 16,
	PMUX_FIELD_COUNTS	= 1 << 17,
	PMUX_FIELD_BRANCHES	= 1 << 18,
	PMUX_FIELD_BRSTACK	= 1 << 19,
	PMUX_FIELD_BRSTACKSYM	= 1 << 20,
	PMUX_FIELD_INCIDENTS	= 1 << 21,
};

#define PMUX_DEFAULT_FIELDS								\
	(~(u32)(PMUX_FIELD_PID | PMUX_FIELD_SRCLINE | PMUX_FIELD_BRSTACK | PMUX_FIELD_BRSTACKSYM))

struct pmux_script_options {
	enum pmux_format format;
	u32 fields;			/* of text: PMUX_FIELD_* */
	bool no_chains;			/* in text */
	bool incidents;			/* in JSON too: losses, throttling and exits */
};

/* A failure to write shows in ferror(), and its cause in errno. */
void pmux_script(struct pmux_recording *recording, const struct pmux_script_options *options,
		 FILE *out);
/* Every SPE packet. */
int pmux_script_dump(struct pmux_recording *recording, FILE *out);

/* Each of these adds a sample's lines to @out. */
void pmux_script_text(struct pmux_buffer *out, const struct pmux_script_options *options,
		      struct pmux_resolver *resolver, const struct pmux_sample *sample);
void pmux_script_json(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample);
void pmux_script_csv(struct pmux_buffer *out, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample);
extern const char pmux_script_csv_header[];
/* And this an incident's line, if the format has one. */
void pmux_script_non_sample(struct pmux_buffer *out, const struct pmux_script_options *options,
			    const struct pmux_recording *recording,
			    const struct pmux_non_sample *non_sample);

/* Look up many resolved samples' code at once, so that the cache misses overlap. */
void pmux_script_text_prefetch(u32 fields, struct pmux_resolver *resolver,
			       const struct pmux_sample *samples, size_t count);
/* How a line of text begins: command, thread, CPU and time. */
void pmux_script_text_origin(struct pmux_buffer *out, u32 fields, const char *comm,
			     const struct pmux_perf_origin *origin);
/* Does the text of @event's samples have a line for each frame? */
bool pmux_script_shows_chains(const struct pmux_script_options *options,
			      const struct pmux_perf_event *event);
/* The names of SPE event bits, with @between between them. */
void pmux_script_events(struct pmux_buffer *out, u64 events, const char *between);

#endif
