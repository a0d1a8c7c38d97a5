/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of core among some CPUs. Most machines have one. */
#ifndef PMUX_EVENTS_CORE_TYPES_H
#define PMUX_EVENTS_CORE_TYPES_H

#include "arm/machine.h"
#include "events/names.h"

struct pmux_core_type {
	struct pmux_core *core;
	struct pmux_cpus cpus;
	u64 midr;
	u64 pmceid[2];
	u32 nr_counters;	/* general ones */
	bool has_spe;
	bool probed;		/* pmceid, nr_counters and has_spe came from the module */
};

/* Starts zeroed. Names are looked up in the first type. */
struct pmux_core_types {
	struct pmux_core_type *types;
	size_t nr_types;
	bool smt;		/* cycles cannot use the cycle counter */
};

#define pmux_for_each_core_type(type, set) \
	for (struct pmux_core_type *type = (set)->types; \
	     (size_t)((type) - (set)->types) < (set)->nr_types; (type)++)

/* Add the online ones of @cpus, or all if that is NULL. */
void pmux_core_types_add_machine(struct pmux_core_types *types, const struct pmux_machine *machine,
				 const struct pmux_cpus *cpus);
/* Take @core, which is no CPU of this machine. */
void pmux_core_types_add_core(struct pmux_core_types *types, struct pmux_core *core);
/* Add a telemetry file to the types that it describes. With no type yet, it makes one. */
int pmux_core_types_load(struct pmux_core_types *types, const char *path);
/*
 * Choose the core types in which to look names up, on any host. The first of these that exists
 * is used: the core called @core_name, the CPUs of @machine, the CPUs in sysfs, the core of the
 * telemetry file at @path, the common events. Both strings may be NULL, and @machine zeroed.
 */
int pmux_core_types_choose(struct pmux_core_types *types, const struct pmux_machine *machine,
			   const char *core_name, const char *path);
void pmux_core_types_free(struct pmux_core_types *types);

enum pmux_support pmux_core_type_support(const struct pmux_core_type *type,
					 const struct pmux_event *event);

#endif
