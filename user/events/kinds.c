// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "events/kinds.h"
#include "events/telemetry.h"
#include "util/alloc.h"
#include "util/message.h"

#define INST_SPEC 0x1b

static bool same_kind(const struct pmux_kind *a, const struct pmux_kind *b)
{
	return a->midr == b->midr && a->nr_counters == b->nr_counters &&
	       !memcmp(a->pmceid, b->pmceid, sizeof(a->pmceid));
}

/*
 * Every built-in core has INST_SPEC. One that does not is an emulator's or a
 * hypervisor's copy, and may lack whatever else the table promises.
 */
static void doubt_imitation(struct pmux_kind *kind)
{
	if (kind->probed && !(kind->pmceid[0] & BIT_ULL(INST_SPEC)))
		for (size_t i = 0; i < kind->core->nr_events; i++)
			kind->core->events[i].presumed = true;
}

void pmux_kinds_add(struct pmux_kinds *kinds, unsigned int cpu, u64 midr, const u64 pmceid[2],
		    u32 nr_counters)
{
	struct pmux_kind found = { .midr = midr, .probed = pmceid, .nr_counters = nr_counters };

	if (pmceid)
		memcpy(found.pmceid, pmceid, sizeof(found.pmceid));
	pmux_for_each_kind(kind, kinds)
		if (same_kind(kind, &found)) {
			pmux_cpus_add(&kind->cpus, cpu);
			return;
		}
	found.core = pmux_core_for_midr(midr);
	doubt_imitation(&found);
	pmux_cpus_add(&found.cpus, cpu);
	*pmux_array_push(kinds->kinds, kinds->count) = found;
}

void pmux_kinds_add_core(struct pmux_kinds *kinds, struct pmux_core *core)
{
	struct pmux_kind *kind = pmux_array_push(kinds->kinds, kinds->count);

	kind->core = core;
	kind->midr = core->midr;
}

static bool describes(const struct pmux_telemetry *file, const struct pmux_kind *kind)
{
	return !file->midr || !((file->midr ^ kind->midr) & PMUX_MIDR_MODEL);
}

/* Put first a kind that @file describes, so that its names are found. False if there is none. */
static bool promote_described(struct pmux_kinds *kinds, const struct pmux_telemetry *file)
{
	pmux_for_each_kind(kind, kinds) {
		struct pmux_kind first = kinds->kinds[0];

		if (!describes(file, kind))
			continue;
		kinds->kinds[0] = *kind;
		*kind = first;
		return true;
	}
	return false;
}

static int apply_file(struct pmux_kinds *kinds, const struct pmux_telemetry *file)
{
	bool stranger;

	if (!kinds->count) {
		pmux_kinds_add_core(kinds, pmux_core_for_midr(file->midr));
		kinds->kinds->midr = file->midr;
	}
	stranger = !promote_described(kinds, file);
	if (stranger)
		pmux_warn("'%s' describes %s, not this core (%s): its numbers may not hold here",
			  file->path, file->product ?: "another core", kinds->kinds->core->name);
	pmux_for_each_kind(kind, kinds) {
		int ret;

		if (!stranger && !describes(file, kind))
			continue;
		ret = pmux_telemetry_apply(file, kind->core);
		if (ret)
			return ret;
	}
	return 0;
}

int pmux_kinds_load(struct pmux_kinds *kinds, const char *path)
{
	struct pmux_telemetry file;
	int ret = pmux_telemetry_open(path, &file) ?: apply_file(kinds, &file);

	pmux_telemetry_close(&file);
	return ret;
}

void pmux_kinds_free(struct pmux_kinds *kinds)
{
	pmux_for_each_kind(kind, kinds)
		pmux_core_free(kind->core);
	free(kinds->kinds);
	*kinds = (struct pmux_kinds){};
}

enum pmux_support pmux_kind_support(const struct pmux_kind *kind, const struct pmux_event *event)
{
	return pmux_event_support(event, kind->core, kind->probed ? kind->pmceid : NULL);
}
