/* SPDX-License-Identifier: GPL-2.0-only */
/* The formats that recordings are exported to, and the steps that they share. */
#ifndef PMUX_EXPORT_EXPORT_H
#define PMUX_EXPORT_EXPORT_H

#include "export/flow.h"
#include "export/stacks.h"
#include "util/buffer.h"

struct pmux_exporter {
	const char *name;
	const char *usual_output;
	const char *next_step;		/* with %o for the output and %b for the binary */
	const char *caveat;		/* about that step, or NULL */
	bool compressed;		/* whatever the output's name */

	/* A viewer's format is written from stacks, whose leaves are as these say. */
	void (*write_stacks)(struct pmux_stacks *stacks, struct pmux_buffer *out);
	const char *labels;
	bool by_latency;
	size_t most_timed;		/* if it has a timeline, it takes one recording */

	/* An optimiser's is written from the flow of one binary. */
	void (*write_flow)(const struct pmux_flow *flow, struct pmux_buffer *out);
	bool needs_lines;
};

struct pmux_export {
	const struct pmux_exporter *exporter;
	struct pmux_stacks stacks;
	struct pmux_flow flow;
};

/* NULL after an explanation. @name may be NULL. */
const struct pmux_exporter *pmux_exporter_find(const char *name);

/* Start, add each recording, and write. All three explain a failure. Free @export even then. */
int pmux_export_start(struct pmux_export *export, const struct pmux_exporter *exporter,
		      const char *binary, bool inlined);
int pmux_export_add(struct pmux_export *export, struct pmux_recording *recording);
/* @path is the name of @out. One that ends in ".gz" is compressed. */
int pmux_export_write(struct pmux_export *export, const char *path, FILE *out);
void pmux_export_free(struct pmux_export *export);

/* Say what was written to @path, and how to use it. */
void pmux_export_summarize(const struct pmux_export *export, const char *path);

#endif
