// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "uncore/cmn.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define MAP		"/sys/kernel/debug/arm-cmn/map"
#define TYPE_HNP	0x11
/* An HN-P's events from this one on are those of the HN-I inside it. */
#define FIRST_HNI_EVENT	0x20
/* The low bits of a node id choose a crosspoint's port and device. */
#define PORT_BITS	3

/* The kinds of node, by their names in Arm's telemetry files. */
static const struct node {
	const char *kind;
	u16 type;		/* the value of the term "type"; 0 if it has no events */
	const char *events;	/* how the driver begins their names */
	const char *ports;	/* a pattern for the map's names of ports that lead to one */
} nodes[] = {
	{ "DN", 0x1, "dn_", "HN-[DT]" },
	{ "HNI", 0x4, "hni_", "HN-[IDTV]" },
	{ "HNF", 0x5, "hnf_", "HN-F" },
	{ "SBSX", 0x7, "sbsx_", "SBSX" },
	{ "RNI", 0xa, "rnid_", "RN-I" },
	{ "HNP", TYPE_HNP, "hnp_", "HN-P" },
	{ "CCGRA", 0x103, "ccra_", "CCG" },
	{ "CCGHA", 0x104, "ccha_", "CCG" },
	{ "CCGLA", 0x105, "ccla_", "CCG" },
	{ "HNS", 0x200, "hns_", "HN-S" },
	{ "RND", .ports = "RN-D" },
	{ "RNF", .ports = "RN-F*" },
	{ "SNF", .ports = "SN-F*" },
	{ "CCG", .ports = "CCG" },
};

static int lacks(const struct pmux_pmu *mesh, const struct node *node,
		 struct pmux_encoding *encoding)
{
	return pmux_encoding_fail(encoding, ENXIO, "the mesh %s has no %s nodes", mesh->name,
				  node->kind);
}

/* The driver hides the events of nodes that the mesh lacks. */
int pmux_cmn_check_node(struct pmux_pmu *mesh, struct pmux_encoding *encoding)
{
	const struct pmux_pmu_names *events = pmux_pmu_events(mesh);
	u64 type = pmux_term_get(mesh, "type", encoding->config);

	if (type == TYPE_HNP && pmux_term_get(mesh, "eventid", encoding->config) >= FIRST_HNI_EVENT)
		return pmux_encoding_fail(encoding, ENXIO,
					  "Linux counts this event of HNP nodes only among those of HNI nodes");
	pmux_array_for_each(node, nodes, ARRAY_SIZE(nodes)) {
		if (!node->type || node->type != type)
			continue;
		for (size_t i = 0; i < events->count; i++)
			if (!strncmp(events->names[i], node->events, strlen(node->events)))
				return 0;
		return lacks(mesh, node, encoding);
	}
	return 0;
}

/*
 * The map is a grid. Each row of crosspoints begins with a line that gives its Y, and has a line
 * for each port, among others:
 *
 *	1    | XP #2  | XP #3  |
 *	  0  |RN-F_E_E|  HN-F  |
 *
 * Until the mesh's size is known, a port's crosspoint is noted as X << 16 | Y.
 * Returns the number of bits that X and Y each take in a node id, or -EPROTO.
 */
static int scan_map(char *map, const char *pattern, struct pmux_cmn_ports *ports)
{
	unsigned int seen = 0;
	u64 y = UINT64_MAX;

	while (map) {
		char *cells = strsep(&map, "\n");
		u64 label;

		if (pmux_parse_u64(strsep(&cells, "|"), &label) || !cells || label > UINT8_MAX)
			continue;
		if (strstr(cells, "XP #"))
			y = label;
		for (unsigned int x = 0; y != UINT64_MAX && x <= UINT8_MAX && strchr(cells, '|'); x++) {
			seen |= x | y;
			if (!fnmatch(pattern, pmux_text_trim(strsep(&cells, "|")), 0))
				*pmux_array_push(ports->list, ports->count) =
					(struct pmux_cmn_port){ x << 16 | y, label };
		}
	}
	if (y == UINT64_MAX)
		return -EPROTO;
	return seen ? 32 - __builtin_clz(seen) : 0;
}

static int read_ports(const char *path, const struct node *node, struct pmux_cmn_ports *ports,
		      struct pmux_encoding *encoding)
{
	char *map = pmux_file_read(path, NULL);
	int bits;

	if (!map)
		return pmux_encoding_fail(encoding, EIO,
			"a watchpoint needs the mesh's map, %s: %s\n"
			"  Run pmux with sudo, after 'mount -t debugfs none /sys/kernel/debug'.",
			path, strerror(errno));
	bits = scan_map(map, node->ports, ports);
	free(map);
	if (bits < 0)
		return pmux_encoding_fail(encoding, EPROTO, "cannot understand the mesh's map, %s", path);
	pmux_array_for_each(port, ports->list, ports->count)
		port->crosspoint = ((port->crosspoint >> 16) << bits | (port->crosspoint & UINT16_MAX))
				   << PORT_BITS;
	return 0;
}

int pmux_cmn_find_ports(const struct pmux_pmu *mesh, const char *kind, struct pmux_cmn_ports *ports,
			struct pmux_encoding *encoding)
{
	const char *number = mesh->name + pmux_pmu_family_length(mesh->name);

	pmux_array_for_each(node, nodes, ARRAY_SIZE(nodes)) {
		char *path;
		int ret;

		if (strcasecmp(node->kind, kind) != 0)
			continue;
		path = pmux_format(MAP "%s", strcmp(number, "_0") ? number : "");
		ret = read_ports(path, node, ports, encoding);
		free(path);
		return ret ?: ports->count ? 0 : lacks(mesh, node, encoding);
	}
	return pmux_encoding_fail(encoding, EINVAL,
				  "ports takes a kind of node, such as RNF, HNF, SNF or CCG, not '%.64s'",
				  kind);
}
