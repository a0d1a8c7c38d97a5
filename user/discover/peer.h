/* SPDX-License-Identifier: GPL-2.0-only */
/* Another core, which puts cache lines in its own caches for this one to take. */
#ifndef PMUX_DISCOVER_PEER_H
#define PMUX_DISCOVER_PEER_H

#include <pthread.h>

#include "discover/rig.h"

enum pmux_distance {
	PMUX_NEAR_PEER,		/* in this cluster; or in this socket, if a cluster is one core */
	PMUX_OTHER_CLUSTER,
	PMUX_OTHER_SOCKET,
	PMUX_DISTANCES
};

struct pmux_peer {
	pthread_t thread;
	unsigned int cpu;
	bool writes;
	u8 *lines;
	u64 nr_lines;
	int state;
};

/* The first CPU at @distance from @rig's, by the kernel's topology, or -1. No thread of its core. */
int pmux_peer_find(const struct pmux_rig *rig, enum pmux_distance distance);

/* Silent; 0 or -errno. The peer spins until it is stopped, since an idle core may lose its caches. */
int pmux_peer_start(struct pmux_peer *peer, unsigned int cpu, bool writes);
/* Have it read, or write, each of these lines, and wait until it has. */
void pmux_peer_load(struct pmux_peer *peer, u8 *lines, u64 nr_lines);
void pmux_peer_stop(struct pmux_peer *peer);

#endif
