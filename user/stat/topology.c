// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "stat/topology.h"
#include "util/alloc.h"
#include "util/file.h"

/* -1 if the kernel has no such number. */
static int read_id(unsigned int cpu, const char *name)
{
	char *path = pmux_format("/sys/devices/system/cpu/cpu%u/topology/%s_id", cpu, name);
	char *text = pmux_file_read(path, NULL);
	int id = text ? (int)strtol(text, NULL, 10) : -1;

	free(text);
	free(path);
	return id;
}

struct pmux_topology pmux_topology_read(unsigned int cpu)
{
	int die = read_id(cpu, "die");

	return (struct pmux_topology){
		.socket = read_id(cpu, "physical_package"),
		.die = MAX(die, 0),
		.cluster = read_id(cpu, "cluster"),
		.core = read_id(cpu, "core"),
	};
}
