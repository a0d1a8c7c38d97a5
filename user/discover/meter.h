/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting a few events, and cycles beside them, in this process's user code. */
#ifndef PMUX_DISCOVER_METER_H
#define PMUX_DISCOVER_METER_H

#include "device/raw.h"
#include "discover/rig.h"

#define PMUX_METER_SLOTS 32

/* Start from a zeroed struct. Slot 0 is cycles, and the events follow. */
struct pmux_meter {
	struct pmux_rig *rig;
	size_t slots;
	bool raw;
	struct pmux_session session;
	struct pmux_counts counts;
	struct pmux_batch batch;
	u64 overhead[PMUX_METER_SLOTS];	/* what a reading itself adds */
};

/* Events in one turn of a loop. */
struct pmux_rate {
	float value;			/* the median of three runs */
	float noise;			/* how far the nearer of the other two is */
};

/*
 * A session takes only events that PMCEID allows. With @raw, the counters are programmed by hand,
 * and count any number for the whole CPU. Each call gives -EBUSY if fewer events might fit.
 */
int pmux_meter_open(struct pmux_meter *meter, struct pmux_rig *rig, const u16 *codes, size_t count,
		    bool raw);
/* Run @loop once, or nothing if it is NULL, and give each slot's count. */
int pmux_meter_count(struct pmux_meter *meter, struct pmux_loop *loop, u64 *counts);
int pmux_meter_rates(struct pmux_meter *meter, struct pmux_loop *loop, struct pmux_rate *rates);
/* Safe on a meter that failed to open. */
void pmux_meter_close(struct pmux_meter *meter);

#endif
