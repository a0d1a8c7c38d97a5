/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cache lines that cores take from each other. The evidence is a load that was
 * served by another core's cache. SPE gives no source for a store, nor a known
 * one on an unknown core, so an L1 miss by one of those counts too, if several
 * threads use the line and one of them writes.
 */
#ifndef PMUX_HIST_C2C_H
#define PMUX_HIST_C2C_H

#include "datatype/access.h"
#include "profile/resolve.h"

#define PMUX_CACHE_LINE_BYTES		64
#define PMUX_CACHE_LINE_BYTES_MAX	256
#define PMUX_C2C_THRESHOLD		3
#define PMUX_C2C_LINES		10

enum pmux_c2c_kind {
	PMUX_C2C_UNCLEAR,	/* no sample shows one thread writing and another using */
	PMUX_C2C_FALSE,	/* the threads use different bytes */
	PMUX_C2C_TRUE,	/* one writes bytes that another uses */
	PMUX_C2C_BOTH,
};

enum pmux_c2c_count {
	PMUX_C2C_LOADS,
	PMUX_C2C_STORES,	/* atomics too */
	PMUX_C2C_PEER_LOADS,
	PMUX_C2C_OTHER_MISSES,
	PMUX_C2C_LATENCY,	/* the sum over peer loads and other misses */
	PMUX_C2C_PERIOD,	/* the same, of pmux_sample_period(); shares and order go by it */
	PMUX_C2C_NR_COUNTS
};

/* What one thread did at one offset in a cache line, from one line of source. */
struct pmux_c2c_access {
	unsigned int offset, size;
	s32 pid, tid, cpu;		/* the CPU stands in for a thread that is unknown */
	const char *comm;
	const struct pmux_sym *function;
	char *variable;			/* these two may be NULL */
	char *source;
	struct pmux_access data;
	struct pmux_accesses callers;	/* of an atomic helper that touched no global; or none */
	/* The bytes of the line that no change of layout can part from these: their lock or scalar. */
	unsigned int unit_start, unit_end;
	bool in_lock;
	u64 counts[PMUX_C2C_NR_COUNTS];
};

struct pmux_c2c_line {
	u64 address;
	u64 physical;			/* or 0 */
	const char *mapping;		/* or NULL */
	enum pmux_c2c_kind kind;
	bool for_lock;			/* most of the contention is inside locks */
	size_t threads;
	u64 counts[PMUX_C2C_NR_COUNTS];
	struct pmux_c2c_access *accesses;		/* the most contended first */
	size_t nr_accesses;
};

struct pmux_c2c_options {
	unsigned int line_bytes;	/* a power of two */
	u64 threshold;			/* contended samples that a line needs */
	size_t max_lines;		/* 0: all */
};

struct pmux_c2c {
	struct pmux_c2c_line *lines;	/* the most contended first */
	size_t count;
	size_t unlisted;		/* suspects beyond max_lines */
	u64 loads, stores;		/* with an address, in the whole recording */
	u64 sourced_loads, peer_loads;
	u64 period;			/* of the contended samples in all suspect lines */
};

struct pmux_c2c pmux_c2c_find(struct pmux_recording *recording,
			      const struct pmux_c2c_options *options);
void pmux_c2c_free(struct pmux_c2c *c2c);
/* Add a load or store to the @counts of its access. */
void pmux_c2c_count(u64 counts[PMUX_C2C_NR_COUNTS], const struct pmux_sample *sample);

static inline u64 pmux_c2c_contended(const u64 counts[PMUX_C2C_NR_COUNTS])
{
	return counts[PMUX_C2C_PEER_LOADS] + counts[PMUX_C2C_OTHER_MISSES];
}

#endif
