/* SPDX-License-Identifier: GPL-2.0-only */
/* What events' names mean in terms of the workloads' content, and whether counts bear that out. */
#ifndef PMUX_DISCOVER_MEANINGS_H
#define PMUX_DISCOVER_MEANINGS_H

#include "discover/meter.h"
#include "discover/workloads.h"

/* How one event number behaved in each workload. */
struct pmux_behaviour {
	struct pmux_rate rates[PMUX_MAX_WORKLOADS];
	float cycles[PMUX_MAX_WORKLOADS];	/* of a turn, in the same runs */
};

/* How much the architecture says of an event's count. */
enum pmux_rigour {
	PMUX_RETIRED,		/* the exact number */
	PMUX_SPECULATED,	/* that, and whatever is run in vain */
	PMUX_ACCESSED,		/* and an access may be split or repeated */
	PMUX_MISSED,		/* a share of the accesses */
	PMUX_TRAFFIC,		/* the requests that misses cause, with the evictions */
	PMUX_TIMED,		/* a share of the cycles */
	PMUX_SLOTTED,		/* a share of the slots */
	PMUX_PROPORTIONAL,	/* in step with something, at a rate of the core's own */
};

struct pmux_meaning {
	const char *names;	/* a list of the events that no workload tells apart */
	enum pmux_rigour rigour;
	u64 counted;		/* a bit for each enum pmux_quantity */
	u64 optional;		/* those that a core may count, or may not */
};

struct pmux_fit {
	bool fits;
	double scale;		/* 1, unless only a multiple of the meaning fits */
	double ratio;		/* of the count to the likely one: the median of the workloads */
	double worst;		/* the largest relative difference from scale times the likely one */
	double distance;	/* for choosing among several that fit: the least is the best */
	/* If it does not fit: the workload that is furthest out, and its bounds. */
	size_t workload;
	double least, most;
};

/* The table ends with an empty row. */
extern const struct pmux_meaning pmux_meanings[];

/* NULL if no workload has a known answer for @name, which may be NULL. */
const struct pmux_meaning *pmux_meaning_of(const char *name);
/* Are only wide bounds known, so that a fit proves little? */
static inline bool pmux_meaning_is_loose(const struct pmux_meaning *meaning)
{
	return meaning->rigour >= PMUX_TIMED;
}

/* @slots is the core's number of issue slots, or 0 if that is unknown. */
struct pmux_fit pmux_meaning_fit(const struct pmux_meaning *meaning,
				 const struct pmux_workloads *workloads,
				 const struct pmux_behaviour *behaviour, unsigned int slots);
/* Must one of the workloads cause it? */
bool pmux_meaning_is_caused(const struct pmux_meaning *meaning,
			    const struct pmux_workloads *workloads);
/* A rate up to this is noise, in a turn of @workload. */
double pmux_noise_floor(const struct pmux_workload *workload);

#endif
