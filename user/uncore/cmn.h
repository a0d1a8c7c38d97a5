/* SPDX-License-Identifier: GPL-2.0-only */
/* Which nodes a CMN mesh has, and where they are. */
#ifndef PMUX_UNCORE_CMN_H
#define PMUX_UNCORE_CMN_H

#include "uncore/terms.h"

/* A watchpoint watches one port of one crosspoint. */
struct pmux_cmn_port {
	unsigned int crosspoint;	/* its node id */
	unsigned int port;
};

/* Starts zeroed; free() the list. */
struct pmux_cmn_ports {
	struct pmux_cmn_port *list;
	size_t count;
};

/* Both are silent, and leave the cause in @encoding->error. -ENXIO: the mesh has no such node. */
int pmux_cmn_check_node(struct pmux_pmu *mesh, struct pmux_encoding *encoding);
/* The ports that lead to nodes of @kind, such as "RNF", by the driver's map in debugfs. */
int pmux_cmn_find_ports(const struct pmux_pmu *mesh, const char *kind, struct pmux_cmn_ports *ports,
			struct pmux_encoding *encoding);

#endif
