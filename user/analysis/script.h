/* SPDX-License-Identifier: GPL-2.0-only */
/* Every sample of a recording, in the order of time. */
#ifndef PMUX_ANALYSIS_SCRIPT_H
#define PMUX_ANALYSIS_SCRIPT_H

#include "analysis/recording.h"
#include "analysis/resolve.h"
#include "output/table.h"

struct pmux_script_options {
	enum pmux_format format;
	bool incidents;			/* in JSON too: losses, throttling and exits */
};

/* A failure to write shows in ferror(). */
void pmux_script(struct pmux_recording *recording, const struct pmux_script_options *options,
		 FILE *out);
/* Every SPE packet. */
int pmux_script_dump(struct pmux_recording *recording, FILE *out);

/* Each of these adds a sample's lines to @out. */
void pmux_script_text(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample);
void pmux_script_json(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample);
void pmux_script_csv(struct pmux_buffer *out, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample);
extern const char pmux_script_csv_header[];
/* And this an incident's line, if the format has one. */
void pmux_script_incident(struct pmux_buffer *out, const struct pmux_script_options *options,
			  const struct pmux_recording *recording,
			  const struct pmux_incident *incident);

/* Look up many resolved samples' code at once, so that the cache misses overlap. */
void pmux_script_text_prefetch(struct pmux_resolver *resolver, const struct pmux_sample *samples,
			       size_t count);
/* How a line of text begins: command, thread, CPU and time. */
void pmux_script_text_origin(struct pmux_buffer *out, const char *comm,
			     const struct pmux_perf_origin *origin);
/* The names of SPE event bits, with @between between them. */
void pmux_script_events(struct pmux_buffer *out, u64 events, const char *between);

#endif
