/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample as a line of text. A call chain or a branch stack follows it, an entry a line. */
#ifndef PMUX_REPORT_SCRIPT_TEXT_H
#define PMUX_REPORT_SCRIPT_TEXT_H

#include "report/script.h"

/* Add a sample's lines to @out. */
void pmux_script_text(struct pmux_buffer *out, const struct pmux_script_options *options,
		      struct pmux_resolver *resolver, const struct pmux_sample *sample);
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
