/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cache lines that cores take from each other. The evidence is a load that was
 * served by another core's cache. SPE gives no source for a store, nor a known
 * one on an unknown core, so an L1 miss by one of those counts too, if several
 * threads use the line and one of them writes.
 */
#ifndef PMUX_HIST_C2C_H
#define PMUX_HIST_C2C_H

#include "output/table.h"
#include "profile/resolve.h"

#define PMUX_CACHE_LINE_BYTES		64
#define PMUX_CACHE_LINE_BYTES_MAX	256
#define PMUX_SHARING_THRESHOLD		3
#define PMUX_SHARING_LINES		10
#define PMUX_SHARING_USES		16	/* of a line, shown to people */

enum pmux_sharing_kind {
	PMUX_SHARING_UNCLEAR,	/* no sample shows one thread writing and another using */
	PMUX_SHARING_FALSE,	/* the threads use different bytes */
	PMUX_SHARING_TRUE,	/* one writes bytes that another uses */
	PMUX_SHARING_BOTH,
};

enum pmux_use_count {
	PMUX_USE_LOADS,
	PMUX_USE_STORES,	/* atomics too */
	PMUX_USE_PEER_LOADS,
	PMUX_USE_OTHER_MISSES,
	PMUX_USE_LATENCY,	/* the sum over peer loads and other misses */
	PMUX_USE_PERIOD,	/* the same, of pmux_sample_period(); shares and order go by it */
	PMUX_USE_COUNTS
};

/* What one thread did to one place in a line, from one line of source. */
struct pmux_use {
	unsigned int offset, size;
	s32 pid, tid, cpu;		/* the CPU stands in for a thread that is unknown */
	const char *comm;
	const struct pmux_named *function;
	char *variable;			/* these two may be NULL */
	char *source;
	u64 counts[PMUX_USE_COUNTS];
};

struct pmux_shared_line {
	u64 address;
	u64 physical;			/* or 0 */
	const char *mapping;		/* or NULL */
	enum pmux_sharing_kind kind;
	size_t threads;
	u64 counts[PMUX_USE_COUNTS];
	struct pmux_use *uses;		/* the most contended first */
	size_t use_count;
};

struct pmux_sharing_options {
	unsigned int line_bytes;	/* a power of two */
	u64 threshold;			/* contended samples that a line needs */
	size_t most_lines;		/* 0: all */
};

struct pmux_sharing {
	struct pmux_shared_line *lines;	/* the most contended first */
	size_t count;
	size_t unlisted;		/* suspects beyond most_lines */
	u64 loads, stores;		/* with an address, in the whole recording */
	u64 sourced_loads, peer_loads;
	u64 period;			/* of the contended samples in all suspect lines */
};

struct pmux_sharing pmux_sharing_find(struct pmux_recording *recording,
				      const struct pmux_sharing_options *options);
void pmux_sharing_free(struct pmux_sharing *sharing);

static inline u64 pmux_use_contended(const u64 counts[PMUX_USE_COUNTS])
{
	return counts[PMUX_USE_PEER_LOADS] + counts[PMUX_USE_OTHER_MISSES];
}

/* Give a use, which has its function, its size, source and variable. @code is its offset. */
void pmux_use_describe(struct pmux_use *use, u64 code, const struct pmux_named *variable,
		       u64 within);
/* Order a line's uses, merge those that read alike, and give the line its counts and its kind. */
void pmux_sharing_judge(struct pmux_shared_line *line, unsigned int line_bytes);

/* Fill zeroed tables: a row for each line; a row for each of one line's uses. */
void pmux_sharing_lines_table(const struct pmux_sharing *sharing, struct pmux_table *table);
void pmux_sharing_uses_table(const struct pmux_shared_line *line, struct pmux_table *table);
/* What the line's kind means, and what to do about it. */
const char *pmux_sharing_advice(const struct pmux_shared_line *line);
/* Why this recording can show less than all contention, or NULL. */
const char *pmux_sharing_caveat(const struct pmux_sharing *sharing);
void pmux_sharing_print(struct pmux_recording *recording, const struct pmux_sharing *sharing,
			enum pmux_format format, FILE *out);

#endif
