// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "armpmu_x.h"
#include "events/core_types.h"
#include "events/names.h"
#include "events/telemetry.h"
#include "events/telemetry_cmn.h"
#include "util/alloc.h"
#include "util/message.h"

#define CPU_DIRECTORY	"/sys/devices/system/cpu/"
#define INST_SPEC	0x1b

static bool same_type(const struct pmux_core_type *a, const struct pmux_core_type *b)
{
	return a->midr == b->midr && a->nr_counters == b->nr_counters && a->has_spe == b->has_spe &&
	       !memcmp(a->pmceid, b->pmceid, sizeof(a->pmceid));
}

/*
 * Every built-in core implements INST_SPEC. A CPU with such a MIDR that does not is
 * emulated or virtual, and may lack any other event of the core's table too.
 */
static void presume_if_emulated(struct pmux_core_type *type)
{
	if (type->probed && !(type->pmceid[0] & BIT_ULL(INST_SPEC)))
		for (size_t i = 0; i < type->core->nr_events; i++)
			type->core->events[i].presumed = true;
}

static void add_cpu(struct pmux_core_types *types, unsigned int cpu, struct pmux_core_type *found)
{
	pmux_for_each_core_type(type, types)
		if (same_type(type, found)) {
			pmux_cpus_add(&type->cpus, cpu);
			return;
		}
	found->core = pmux_core_for_midr(found->midr);
	presume_if_emulated(found);
	pmux_cpus_add(&found->cpus, cpu);
	*pmux_array_push(types->types, types->nr_types) = *found;
}

void pmux_core_types_add_machine(struct pmux_core_types *types, const struct pmux_machine *machine,
				 const struct pmux_cpus *cpus)
{
	types->smt = machine->features & ARMPMU_X_FEATURE_SMT;
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		const struct pmux_cpu_info *cpu = &machine->cpus[i];
		struct pmux_core_type found = {
			.midr = cpu->midr,
			.pmceid = { cpu->pmceid[0], cpu->pmceid[1] },
			.nr_counters = cpu->nr_counters,
			.has_spe = pmux_cpu_has_spe(cpu),
			.probed = true,
		};

		if (!cpus || pmux_cpus_has(cpus, cpu->cpu))
			add_cpu(types, cpu->cpu, &found);
	}
}

static void add_from_sysfs(struct pmux_core_types *types)
{
	struct pmux_cpus online = {};

	if (access(CPU_DIRECTORY "cpu0/regs", F_OK) || pmux_cpus_online(&online))
		return;
	pmux_for_each_cpu(cpu, &online) {
		char *path = pmux_format(CPU_DIRECTORY "cpu%u/regs/identification/midr_el1", cpu);
		FILE *in = fopen(path, "re");
		char midr[32];

		if (in && fgets(midr, sizeof(midr), in))
			add_cpu(types, cpu,
				&(struct pmux_core_type){ .midr = strtoull(midr, NULL, 0) });
		if (in)
			fclose(in);
		free(path);
	}
}

void pmux_core_types_add_core(struct pmux_core_types *types, struct pmux_core *core)
{
	struct pmux_core_type *type = pmux_array_push(types->types, types->nr_types);

	type->core = core;
	type->midr = core->midr;
}

static bool describes(const struct pmux_telemetry *file, const struct pmux_core_type *type)
{
	u64 difference = pmux_midr_design(file->midr) ^ pmux_midr_design(type->midr);

	return !file->midr || !(difference & PMUX_MIDR_MODEL);
}

/* Put first a type that @file describes, so that its names are found. False if there is none. */
static bool promote_described(struct pmux_core_types *types, const struct pmux_telemetry *file)
{
	pmux_for_each_core_type(type, types) {
		struct pmux_core_type first = types->types[0];

		if (!describes(file, type))
			continue;
		types->types[0] = *type;
		*type = first;
		return true;
	}
	return false;
}

static int apply_file(struct pmux_core_types *types, const struct pmux_telemetry *file)
{
	bool mismatch;

	if (!types->nr_types) {
		pmux_core_types_add_core(types, pmux_core_for_midr(file->midr));
		types->types->midr = file->midr;
	}
	if (file->is_mesh)
		pmux_telemetry_cmn_check_product(file);
	mismatch = !promote_described(types, file);
	if (mismatch)
		pmux_warn("'%s' describes %s, not this core (%s): its numbers may not hold here",
			  file->path, file->product ?: "another core", types->types->core->name);
	pmux_for_each_core_type(type, types) {
		int ret;

		if (!mismatch && !describes(file, type))
			continue;
		ret = pmux_telemetry_apply(file, type->core);
		if (ret)
			return ret;
	}
	return 0;
}

int pmux_core_types_load(struct pmux_core_types *types, const char *path)
{
	struct pmux_telemetry file;
	int ret = pmux_telemetry_open(path, &file) ?: apply_file(types, &file);

	pmux_telemetry_close(&file);
	return ret;
}

static int add_named(struct pmux_core_types *types, const char *name)
{
	struct pmux_core *core = pmux_core_named(name);
	char *known, *longer;

	if (core) {
		pmux_core_types_add_core(types, core);
		return 0;
	}
	known = pmux_strdup(pmux_core_name_at(0));
	for (size_t i = 1; pmux_core_name_at(i); i++, known = longer) {
		longer = pmux_format("%s, %s", known, pmux_core_name_at(i));
		free(known);
	}
	pmux_error("'%s' is not a built-in core: %s\nAny other comes from --telemetry FILE.", name,
		   known);
	free(known);
	return -ENOENT;
}

int pmux_core_types_choose(struct pmux_core_types *types, const struct pmux_machine *machine,
			   const char *core_name, const char *path)
{
	if (core_name) {
		if (add_named(types, core_name))
			return -ENOENT;
	} else if (machine->nr_cpus) {
		pmux_core_types_add_machine(types, machine, NULL);
	} else {
		add_from_sysfs(types);
	}
	if (path)
		return pmux_core_types_load(types, path);
	if (!types->nr_types)
		pmux_core_types_add_core(types, pmux_core_for_midr(0));
	return 0;
}

void pmux_core_types_free(struct pmux_core_types *types)
{
	pmux_for_each_core_type(type, types)
		pmux_core_free(type->core);
	free(types->types);
	*types = (struct pmux_core_types){};
}

enum pmux_support pmux_core_type_support(const struct pmux_core_type *type,
					 const struct pmux_event *event)
{
	return pmux_event_support(event, type->core, type->probed ? type->pmceid : NULL);
}
