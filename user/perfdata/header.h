/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing the header of perf.data: the events' attrs and the feature sections. */
#ifndef PMUX_PERFDATA_HEADER_H
#define PMUX_PERFDATA_HEADER_H

#include "perfdata/encode.h"
#include "util/cpus.h"

/* Older perfs refuse a longer attr. */
#define PMUX_WRITTEN_ATTR_SIZE	128
/* Any number that is not one of perf's fixed types. */
#define PMUX_SPE_ATTR_TYPE	9

struct pmux_perf_header_event {
	struct perf_event_attr attr;
	const char *name;
	u64 id;				/* its records on CPU n carry id + n */
};

struct pmux_header_desc {
	const struct pmux_perf_header_event *events;	/* the last carries the side-band records */
	size_t nr_events;
	const struct pmux_cpus *cpus;	/* that have ids */
	u64 midr;
	char *const *arguments;		/* pmux's own */
	int compression_level;		/* zstd's, or 0 for none */
};

/* A file's ids and attr entries. @out holds all that precedes them; @header gets their offsets. */
void pmux_perf_header_attrs(const struct pmux_header_desc *desc, struct pmux_buffer *out,
			    struct pmux_perf_header *header);
/* The first records: the attrs if @pipe, the features, and the events' names. */
void pmux_perf_header_records(const struct pmux_header_desc *desc, bool pipe,
			      struct pmux_buffer *out);
/* What follows a file's data, at @offset; @header gets the feature bits. */
void pmux_perf_header_features(const struct pmux_header_desc *desc, u64 offset,
			       struct pmux_buffer *out,
			       struct pmux_perf_header *header);

#endif
