/* SPDX-License-Identifier: GPL-2.0-only */
/* Which physical core a CPU is a thread of, in the numbers that perf prints. */
#ifndef PMUX_STAT_TOPOLOGY_H
#define PMUX_STAT_TOPOLOGY_H

#include "util/base.h"

/* With a device tree, core numbers start again in each cluster. */
struct pmux_topology {
	int socket, die, cluster;
	int core;		/* -1 if the CPU is offline: sysfs then has no topology for it */
};

struct pmux_topology pmux_topology_read(unsigned int cpu);

static inline bool pmux_topology_same_core(const struct pmux_topology *a,
					   const struct pmux_topology *b)
{
	return a->core >= 0 && a->core == b->core && a->cluster == b->cluster && a->die == b->die &&
	       a->socket == b->socket;
}

#endif
