/* SPDX-License-Identifier: GPL-2.0-only */
/* SPE's records of this process's user code, read as they are made. */
#ifndef PMUX_DISCOVER_SAMPLER_H
#define PMUX_DISCOVER_SAMPLER_H

#include "discover/rig.h"
#include "spe/decode.h"

struct pmux_sampler {
	struct pmux_rig *rig;
	struct pmux_session session;
	struct pmux_ring rings[2];
	u32 period;
	bool collided;			/* a sample was dropped while another was in flight */
};

typedef void pmux_record_fn(const struct pmux_spe_record *record, void *context);

/* On the rig's CPU, and on @other too, which may be the same. Close it after a failure too. */
int pmux_sampler_open(struct pmux_sampler *sampler, struct pmux_rig *rig, unsigned int other);
/* Hand each completed operation of the rig's CPU since the last call to @take, if there is one. */
int pmux_sampler_drain(struct pmux_sampler *sampler, pmux_record_fn *take, void *context);
void pmux_sampler_close(struct pmux_sampler *sampler);

#endif
